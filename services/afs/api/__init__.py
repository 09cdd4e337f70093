"""What answers callers: the service, its messages, statuses and tokens."""
