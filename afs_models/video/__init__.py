"""Swaps and anonymises videos: one pass to learn who is where, and one to change the frames."""
