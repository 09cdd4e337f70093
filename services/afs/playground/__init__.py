"""The page that `afs ui` serves."""
