"""Data, losses and steps of training. Distribution is the business of `afs.train`."""
