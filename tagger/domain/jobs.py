"""The kinds of long job, and the states that a job goes through."""

from enum import StrEnum


class JobKind(StrEnum):
    TRAIN = "train"
    CALIBRATE = "calibrate"


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    CANCELLING = "cancelling"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
