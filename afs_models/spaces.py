"""Which latent spaces' codes a pack takes besides its own."""

RELEASED_COMPACT_SPACE = "compact-e70cc46b62e2e3f2"  # of version 0.1.0, in which users have stored faces


def carries_over(old: str, new: str) -> bool:
    """Compact packs share one generator, so any of them can draw an old code and invert it afresh."""
    return old == RELEASED_COMPACT_SPACE != new and new.startswith("compact-")
