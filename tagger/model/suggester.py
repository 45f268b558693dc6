"""Runs a model: texts in, suggestions out."""

from collections.abc import Iterator, Sequence

from torch import Tensor

from tagger.domain.documents import Text
from tagger.domain.reviews import Example
from tagger.domain.suggestions import Suggestion
from tagger.domain.training import Method, Selection
from tagger.model.artefacts import Model
from tagger.model.calibration import Logits
from tagger.model.hierarchy import Hierarchy
from tagger.model.method import Scorer
from tagger.model.published.scorer import PublishedScorer
from tagger.model.quick import DOCUMENTS_AT_ONCE
from tagger.model.shortlisting import ShortlistScorer
from tagger.model.workbench import Workbench

ALWAYS_LISTED = 10
LISTED_CONFIDENCE = 0.05


def scorer_class(method: Method) -> type[Scorer]:
    return ShortlistScorer if method.uses_quick_stage else PublishedScorer


class Suggester:
    def __init__(self, model: Model, scorer: Scorer, hierarchy: Hierarchy) -> None:
        self.model, self.scorer, self.hierarchy = model, scorer, hierarchy
        self._thresholds = model.thresholds.by_concept(hierarchy)

    @classmethod
    def open(cls, bench: Workbench, model: Model) -> "Suggester":
        return cls(model, scorer_class(model.method).open(bench, model), bench.hierarchy)

    def suggest(self, texts: Sequence[Text], *, stored: bool = False) -> list[list[Suggestion]]:
        """For each text, the most confident first; nothing for an empty one.

        A `stored` text is one of the home's documents, and is scored without its own review.
        """
        suggestions: list[list[Suggestion]] = []
        for start in range(0, len(texts), DOCUMENTS_AT_ONCE):
            batch = texts[start : start + DOCUMENTS_AT_ONCE]
            suggestions += self.from_logits(batch, self.scorer.logits(batch, stored=stored))
        return suggestions

    def for_examples(
        self, batches: Iterator[Sequence[Example]], *, stored: bool
    ) -> Iterator[tuple[Example, list[Suggestion]]]:
        for batch in batches:
            suggested = self.suggest([example.text for example in batch], stored=stored)
            yield from zip(batch, suggested, strict=True)

    def from_logits(self, texts: Sequence[Text], logits: Logits) -> list[list[Suggestion]]:
        confidences = self.model.calibration.confidences(logits, self.hierarchy)
        return [
            [] if text.is_empty else self._listed(*row)
            for text, *row in zip(texts, logits.concepts, confidences, strict=True)
        ]

    def _ticked(self, numbers: Tensor, confidences: Tensor) -> list[int]:
        selection = self.model.thresholds.selection
        passed: list[int] = numbers[confidences >= self._thresholds[numbers]].tolist()
        if selection is Selection.THRESHOLD:
            return passed
        ends = self.scorer.ends[numbers]
        if selection is Selection.THRESHOLD_OR_BEST and self.scorer.ends[passed].any():
            return passed
        # On equal confidence the higher number, and so the child, wins.
        ranked = zip(ends.tolist(), confidences.tolist(), numbers.tolist(), strict=True)
        return [max(ranked)[2], *(passed if selection is Selection.THRESHOLD_OR_BEST else [])]

    def _listed(self, numbers: Tensor, confidences: Tensor) -> list[Suggestion]:
        concepts, taxonomy = self.hierarchy.concepts, self.hierarchy.taxonomy
        selected = taxonomy.with_ancestors(
            concepts[n].id for n in self._ticked(numbers, confidences)
        )
        # On equal confidence the lower number, and so the parent, comes first.
        ranked = sorted(zip((-confidences).tolist(), numbers.tolist(), strict=True))
        return [
            Suggestion(concept.id, concept.label, round(-negated, 4), concept.id in selected)
            for rank, (negated, number) in enumerate(ranked)
            for concept in [concepts[number]]
            if rank < ALWAYS_LISTED or -negated >= LISTED_CONFIDENCE or concept.id in selected
        ]
