"""The groups of calls that can be timed. It imports nothing heavy, as the command's help lists them."""

from enum import StrEnum


class Group(StrEnum):
    PHOTOS = "photos"
    CALLERS = "callers"
    CROWD = "crowd"
    VIDEO = "video"
    FOLDERS = "folders"
    STAGES = "stages"
    TRAINING = "training"


IN_PROCESS_ONLY = {Group.STAGES, Group.TRAINING}
