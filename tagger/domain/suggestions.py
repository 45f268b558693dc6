"""What a model proposes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    id: str
    label: str
    confidence: float
    selected: bool
