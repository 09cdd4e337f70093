"""Generated faces to learn from."""
