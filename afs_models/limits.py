"""The most that one request may ask for."""

from afs_models.errors import LimitError

PHOTO_BYTES = 128 * 2**20
REQUEST_BYTES = 512 * 2**20
PIXELS = 120_000_000
VIDEO_PIXELS = 36_000_000  # in one frame: 8K
VIDEO_BYTES, VIDEO_SECONDS, VIDEO_FRAMES = 2 * 2**30, 3600, 216_000  # on a server alone
VIDEO_CHUNK_BYTES = 2**20  # that we send in one message
FACES = 64  # swapped in one photo
TERMS = 32  # identities, styles, edits or people to keep in one request, each
CHAIN = 64
ALIASES = 100_000  # people in one run of anonymising
BOXES = 1000  # to hide in one photo, besides its faces
SCALE = 10.0  # of a code, or in standard deviations along a direction


def at_most(amount: float, limit: float, what: str) -> None:
    if amount > limit:
        raise LimitError(f"{amount:,.0f} {what} is over the limit of {limit:,.0f}")
