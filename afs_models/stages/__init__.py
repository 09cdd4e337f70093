"""The three stages of a swap. Each is a synchronous class that works on a batch."""
