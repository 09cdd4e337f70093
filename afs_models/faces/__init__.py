"""Finds faces, fits their landmarks and recognises them."""
