"""Draws a visit. It decides nothing: all that it shows is read from the plan."""
