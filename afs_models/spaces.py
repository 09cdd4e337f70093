"""Which latent spaces' codes a pack takes besides its own."""

# Of earlier encoders of the shipped pack, in which users have stored faces. The first is version 0.1.0's.
EARLIER_COMPACT_SPACES = ("compact-e70cc46b62e2e3f2", "compact-726e99b106eda8c0")


def carries_over(old: str, new: str) -> bool:
    """Compact packs share one generator, so any of them can draw an old code and invert it afresh."""
    return old in EARLIER_COMPACT_SPACES and old != new and new.startswith("compact-")
