"""What each preset minimises, one a file."""
