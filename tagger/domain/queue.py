"""The orders and filters of the review queue, and the certainty that it can be sorted by."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from tagger.domain.tagging.suggestions import Suggestion


class QueueOrder(StrEnum):
    OLDEST = "oldest"
    CONFIDENT = "confident"


DEFAULT_ORDER = QueueOrder.OLDEST  # any other biases the held-out reviews


@dataclass(frozen=True)
class QueueView:
    """The part of the queue that a reviewer works through, and its order."""

    order: QueueOrder = DEFAULT_ORDER
    branch: str | None = None
    batch_pk: int | None = None
    language: str | None = None


def certainty(suggestions: Sequence[Suggestion]) -> float:
    """Estimates the F1 that the ticks can expect, from 0 to 1, if the confidences are true."""
    ticked = [each.confidence for each in suggestions if each.selected]
    expected = sum(each.confidence for each in suggestions)
    return 2 * sum(ticked) / (len(ticked) + expected) if ticked else 0.0
