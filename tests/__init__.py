"""A regular package, or a library that installs its own `tests` would hide this one from `python -m`."""
