"""Turns other projects' model files into the states of our networks."""
