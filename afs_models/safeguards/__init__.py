"""The measures against misuse of section 6.2 of the paper."""
