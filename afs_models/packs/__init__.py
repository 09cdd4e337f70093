"""Packs of matched networks: download, conversion and loading."""
