"""The kinds of long job, and the states that a job goes through."""

from enum import StrEnum

TRAINING_QUEUE = "training"


class JobKind(StrEnum):
    TRAIN = "train"
    CALIBRATE = "calibrate"

    @property
    def queue(self) -> str:
        """The queue that it waits in. A queue runs one job at a time."""
        return TRAINING_QUEUE if self in TRAINING_KINDS else self.value


TRAINING_KINDS = (JobKind.TRAIN, JobKind.CALIBRATE)


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    CANCELLING = "cancelling"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
