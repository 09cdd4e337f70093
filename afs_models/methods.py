"""The two ways to swap, and the landmarks that the published HiRes takes from its caller."""

from typing import Literal

Method = Literal["afs", "hires"]
Guide = Literal["landmarks", "pictures"]  # what steers HiRes
POINTS = 106  # in a layout that AFS does not detect
POINTS_FRAME = 256  # the side of the aligned frame in whose pixels they are given
