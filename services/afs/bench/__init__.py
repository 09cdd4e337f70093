"""What `afs bench` measures."""
