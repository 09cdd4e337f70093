"""Swaps and anonymises videos. Start at `operations.py`; `tracking.py` and `pasting.py` run in the stages."""
