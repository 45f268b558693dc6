"""What an evaluation finds. Precision, recall, F1 and nDCG are in percent."""

from dataclasses import dataclass
from typing import Any

from tagger.domain.training.runs import Effort


@dataclass(frozen=True)
class Measures:
    """Precision, recall and F1 over a group of concepts.

    Ancestors are added to both the reviews and the selected tags.
    """

    precision: float
    recall: float
    micro_f1: float
    macro_f1: float  # over the concepts that the test documents use
    macro_f1_all: float  # over all concepts, as the HPTD paper has it


@dataclass(frozen=True)
class LevelReport:
    level: int
    concepts: int
    mean_examples: float  # training reviews for each concept
    measures: Measures


@dataclass(frozen=True)
class ConceptReport:
    id: str
    label: str
    level: int
    examples: int  # training reviews
    gold: int
    selected: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class RankReport:
    """How good the first `k` suggestions are."""

    k: int
    precision: float
    recall: float
    ndcg: float


@dataclass(frozen=True)
class CalibrationBin:
    """The suggestions in one range of confidence: their mean confidence, and the share correct."""

    lowest: float
    tags: int
    confidence: float
    correct: float


@dataclass(frozen=True)
class Evaluation:
    documents: int
    measures: Measures
    levels: list[LevelReport]
    at_k: list[RankReport]
    calibration_error: float | None
    calibration: list[CalibrationBin]
    concepts: list[ConceptReport]


@dataclass(frozen=True)
class VariantResult:
    """One training, scored on one test set in one threshold mode."""

    variant: dict[str, str]  # the settings that tell it from the others, seed apart
    test: str
    seed: int
    effort: Effort | None
    seconds: float  # of all the training, encoding included
    measures: Measures
    levels: list[LevelReport]

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> VariantResult:
        levels = [
            LevelReport(**e | {"measures": Measures(**e["measures"])}) for e in saved["levels"]
        ]
        effort, measures = (
            saved["effort"] and Effort(**saved["effort"]),
            Measures(**saved["measures"]),
        )
        parts: dict[str, Any] = {"effort": effort, "measures": measures, "levels": levels}
        return cls(**saved | parts)
