"""Which of a model's candidates are ticked and listed. The model and its previews both ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.domain.training.runs import Selection

ALWAYS_LISTED = 10
LISTED_CONFIDENCE = 0.05
MOST_LEAN = 10  # steps from the tuned thresholds: up for precision, down for recall
LEANS = range(-MOST_LEAN, MOST_LEAN + 1)
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.1, 0.9  # where the last step takes every threshold


class Rated(NamedTuple):
    """A candidate concept for one text. A text's candidates come parents first."""

    id: str
    confidence: float
    threshold: float  # as it was tuned
    end: bool  # whether it can be a document's single best tag
    copied: bool = False  # from the review of a near copy, which no lean overrules


def lean_in_words(lean: int) -> str:
    steps = f"{abs(lean)} step{'s' * (abs(lean) > 1)}"
    return f"{steps} towards {'precision' if lean > 0 else 'recall'}" if lean else "as tuned"


@dataclass(frozen=True)
class TickingRule:
    """How rated candidates become ticks: by a selection, at thresholds that a lean moves."""

    selection: Selection
    lean: int = 0

    def ticked(self, taxonomy: Taxonomy, rated: Sequence[Rated]) -> set[str]:
        """Gives the ids of the candidates to tick, with their ancestors."""
        muted = taxonomy.never_suggested
        allowed = [each for each in rated if each.id not in muted]
        goal = HIGHEST_THRESHOLD if self.lean > 0 else LOWEST_THRESHOLD
        way = abs(self.lean) / MOST_LEAN
        passed = [
            each
            for each in ([] if self.selection is Selection.BEST else allowed)
            if each.copied or each.confidence >= each.threshold + way * (goal - each.threshold)
        ]
        if allowed and self.selection is not Selection.THRESHOLD and not any(e.end for e in passed):
            # On equal confidence the later one, and so the child, wins.
            passed.append(max(reversed(allowed), key=lambda each: (each.end, each.confidence)))
        return taxonomy.with_ancestors(each.id for each in passed)

    def suggestions(self, taxonomy: Taxonomy, rated: Sequence[Rated]) -> list[Suggestion]:
        """Lists the candidates to show, the most confident first, and on a tie the parent."""
        ticked, muted = self.ticked(taxonomy, rated), taxonomy.never_suggested
        shown = (each for each in rated if each.id not in muted or each.id in ticked)
        return [
            Suggestion(id_, taxonomy.label(id_), round(confidence, 4), id_ in ticked)
            for rank, (id_, confidence, *_) in enumerate(sorted(shown, key=lambda e: -e.confidence))
            if rank < ALWAYS_LISTED or confidence >= LISTED_CONFIDENCE or id_ in ticked
        ]

    def worth_keeping(self, taxonomy: Taxonomy, rated: Sequence[Rated]) -> list[Rated]:
        """Lists the candidates from which the suggestions can be made again, at any lean."""
        listed = {each.id for each in self.suggestions(taxonomy, rated)}
        return [e for e in rated if e.confidence >= LISTED_CONFIDENCE or e.id in listed]
