"""Measures of swaps, one a file."""
