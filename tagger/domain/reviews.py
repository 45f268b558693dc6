"""What people decide, and how it serves learning."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from tagger.domain.documents import Text
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy

MOST_HELD_OUT = 1000  # of each held-out side, a run uses this many of the newest


class Source(StrEnum):
    ACCEPTED = "accepted"
    ADDED = "added"
    REJECTED = "rejected"
    IMPORTED = "imported"
    AUTOMATIC = "automatic"


@dataclass(frozen=True)
class Decision:
    concept: str
    source: Source
    confidence: float | None = None  # of the suggestion that it answered


def decide(
    taxonomy: Taxonomy, chosen: Collection[str], suggestions: Sequence[Suggestion]
) -> list[Decision]:
    """Makes a decision for each most specific chosen concept and each proposal turned down."""
    confidence = {suggestion.id: suggestion.confidence for suggestion in suggestions}
    proposed = {suggestion.id for suggestion in suggestions if suggestion.selected}
    kept = [
        Decision(id_, Source.ACCEPTED if id_ in proposed else Source.ADDED, confidence.get(id_))
        for id_ in taxonomy.most_specific(chosen)
    ]
    rejected = sorted(proposed - taxonomy.with_ancestors(chosen) - set(chosen))
    return kept + [Decision(id_, Source.REJECTED, confidence[id_]) for id_ in rejected]


class Side(StrEnum):
    """The part of the held-out split that a document lies in."""

    TRAIN = "train"  # fits weights
    TUNE = "tune"  # stops training early, and fits calibration and thresholds
    JUDGE = "judge"  # decides on promotion, and on nothing else


def side_of(text: Text) -> Side:
    """Chooses a text's side by its content: 70% train, 15% tune and 15% judge.

    It is for a text that has no stored near copy.
    """
    percent = int.from_bytes(hashlib.sha256(text.letters(2000).encode()).digest()[:4]) % 100
    return Side.TRAIN if percent < 70 else Side.TUNE if percent < 85 else Side.JUDGE


@dataclass(frozen=True)
class Example:
    """A reviewed document, as the model learns from it."""

    id: str
    text: Text
    labels: tuple[str, ...]
    side: Side
    revision: int = 1  # of the taxonomy, when it was reviewed


@dataclass(frozen=True)
class Split:
    """The reviews that a run may learn from, oldest first."""

    train: Sequence[Example]
    tune: Sequence[Example]


def on_side(examples: Sequence[Example], side: Side) -> list[Example]:
    return [example for example in examples if example.side is side]


class Happening(StrEnum):
    ADDED = "added"
    CORRECTED = "corrected"
    REVIEWED = "reviewed"
    IMPORTED = "imported"
    AUTOMATIC = "automatic"
