"""What the Admin page says about a model. Shares run from 0 to 1."""

from dataclasses import dataclass
from datetime import date

FEW_REVIEWS = 30  # with fewer, a figure is little more than a guess


@dataclass(frozen=True)
class Estimate:
    """A share with its 95% interval."""

    value: float
    low: float
    high: float
    count: int  # of what it is a share of; with none, the value means nothing


@dataclass(frozen=True)
class Performance:
    """How good the ticks on some documents are, with ancestors added to both sides."""

    precision: Estimate
    recall: Estimate
    f1: Estimate
    tags_per_document: float  # the most specific ones
    untagged: float  # the share of documents without a tick


@dataclass(frozen=True)
class Reliability:
    """How often the suggestions of about one confidence were right."""

    confidence: float
    correct: Estimate


@dataclass(frozen=True)
class WeakConcept:
    """A concept that the model often misses or wrongly ticks."""

    id: str
    label: str
    f1: Estimate
    found: int
    missed: int
    wrong: int
    examples: int  # reviews outside the judging side that have it


@dataclass(frozen=True)
class Confusion:
    """A concept that was missed, and another that was wrongly ticked, in the same documents."""

    reviewed: str  # labels
    ticked: str
    documents: int
    out_of: int  # that have the reviewed one


@dataclass(frozen=True)
class Diagnosis:
    """What a model does well and badly on the held-out reviews."""

    overall: Performance
    macro_f1: float
    levels: dict[int, Performance]
    reliability: list[Reliability]
    calibration_error: float | None
    weakest: list[WeakConcept]
    confused: list[Confusion]


@dataclass(frozen=True)
class AcceptanceRate:
    """What reviewers did with the proposals in one period."""

    start: date
    unchanged: Estimate
    none_removed: Estimate


@dataclass(frozen=True)
class Agreement:
    """How well unread tags agree with reviews. Only the most specific tags count, on both sides."""

    documents: int
    precision: Estimate  # the tags that the review has, or implies
    recall: Estimate  # the review's tags that they have, or imply


@dataclass(frozen=True)
class PrecisionCut:
    """What accepting every proposal of some certainty or more did on the held-out reviews."""

    certainty: float
    assured: float  # the precision that can be promised
    share: Estimate  # of the documents
    agreement: Agreement
