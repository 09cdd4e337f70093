"""Runs over whole folders and buckets. Start at `run.py`."""
