"""Ray Train around `afs_models.training`."""
