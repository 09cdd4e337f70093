"""Puts a rendered face into the target photo."""
