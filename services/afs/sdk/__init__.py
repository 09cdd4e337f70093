"""What callers hold: the engines, their inputs and their results."""
