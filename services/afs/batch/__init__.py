"""Runs over whole folders."""
