"""What a model proposes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    id: str
    label: str
    confidence: float
    selected: bool


@dataclass(frozen=True)
class WeightedSentence:
    """A sentence that a model attended to. Joined, the pieces give its text."""

    weight: float
    pieces: list[tuple[str, float]]  # words with their weights, and what lies between at zero
