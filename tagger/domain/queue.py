"""The orders of the review queue."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from tagger.domain.tagging.suggestions import Suggestion

CANDIDATES = 64  # uncertain documents, among which the most useful are chosen
RECENT_REVIEWS = 30  # that the next document should be unlike

# What a document is about: a weight for each concept.
Subjects = Mapping[str, float]


class QueueOrder(StrEnum):
    USEFUL = "useful"
    OLDEST = "oldest"
    CONFIDENT = "confident"


DEFAULT_ORDER = QueueOrder.OLDEST  # in benchmarks.orders, no other needs measurably fewer reviews


@dataclass(frozen=True)
class QueueView:
    """The part of the queue that a reviewer works through, and its order."""

    order: QueueOrder = DEFAULT_ORDER
    branch: str | None = None
    batch_pk: int | None = None
    language: str | None = None


def certainty(suggestions: Sequence[Suggestion]) -> float:
    """The F1 that the ticks can expect, from 0 to 1, if the confidences are true."""
    ticked = [each.confidence for each in suggestions if each.selected]
    expected = sum(each.confidence for each in suggestions)
    return 2 * sum(ticked) / (len(ticked) + expected) if ticked else 0.0


def most_useful(
    candidates: Mapping[int, Subjects], seen: Iterable[Subjects], count: int
) -> list[int]:
    """Some keys of the candidates, each least like what was seen and the ones before it."""
    covered, left = Counter[str](), {key: _unit(each) for key, each in candidates.items()}
    for subjects in seen:
        covered.update(_unit(subjects))
    chosen: list[int] = []
    while left and len(chosen) < count:
        chosen.append(min(left, key=lambda key: sum(w * covered[c] for c, w in left[key].items())))
        covered.update(left.pop(chosen[-1]))
    return chosen


def _unit(subjects: Subjects) -> Subjects:
    length = math.hypot(*subjects.values()) or 1
    return {concept: weight / length for concept, weight in subjects.items()}
