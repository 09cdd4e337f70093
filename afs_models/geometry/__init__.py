"""Squares, landmarks and tensors: what faces, networks and compositing all measure with."""
