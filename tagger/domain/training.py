"""The vocabulary of training, shared by the model and by those who only ask for it."""

from dataclasses import dataclass
from enum import StrEnum


class Method(StrEnum):
    HPTD = "hptd"
    QUICK = "quick"


class ThresholdMode(StrEnum):
    FIXED = "fixed"
    SINGLE = "single"
    LEVEL = "level"
    CLASS = "class"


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


@dataclass(frozen=True)
class JobRequest:
    """An encoder or mode of None keeps the live model's."""

    kind: JobKind
    method: Method = Method.HPTD
    encoder: str | None = None
    minutes: float = 10
    mode: ThresholdMode | None = None
    force: bool = False


@dataclass(frozen=True)
class Scores:
    """F1 in percent, with ancestors added to both sides."""

    micro: float
    macro: float


@dataclass(frozen=True)
class Verdict:
    """A new model against the live one, on the same held-out reviews."""

    documents: int
    new: Scores | None
    current: Scores | None
    promote: bool
    reason: str
