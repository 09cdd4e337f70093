"""The ways to swap and to anonymise, and the landmarks that the published HiRes takes from its caller."""

from typing import Literal

Method = Literal["afs", "hires"]
Hiding = Literal["blur", "pixelate", "solid"]
Mode = Literal["swap", Hiding]  # of anonymising
Action = Literal["swapped", "hidden", "kept", "skipped"]  # what became of a face
Region = Literal["mouth", "eyes", "brows", "nose", "forehead"]  # that a swap can be told to keep
Guide = Literal["landmarks", "pictures"]  # what steers HiRes
POINTS = 106  # in a layout that AFS does not detect
POINTS_FRAME = 256  # the side of the aligned frame in whose pixels they are given
VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".webm", ".gif")  # an output with one is a video
