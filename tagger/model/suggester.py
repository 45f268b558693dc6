"""Runs a model: texts in, suggestions out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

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
        self._muted = hierarchy.marks(hierarchy.taxonomy.never_suggested)

    @classmethod
    def open(cls, bench: Workbench, model: Model) -> "Suggester":
        return cls(model, scorer_class(model.method).open(bench, model), bench.hierarchy)

    def suggest(
        self, texts: Sequence[Text], *, stored: bool = False, held_out: bool = False
    ) -> list[list[Suggestion]]:
        """For each text, the most confident first, with evidence; nothing for an empty one."""
        suggestions: list[list[Suggestion]] = []
        for start in range(0, len(texts), DOCUMENTS_AT_ONCE):
            batch = texts[start : start + DOCUMENTS_AT_ONCE]
            scored = self.scorer.score(batch, stored=stored, held_out=held_out)
            for row, tags in enumerate(self.from_logits(batch, scored.logits)):
                if scored.explain and tags:
                    found = scored.explain(row, [self.hierarchy.index[tag.id] for tag in tags])
                    tags = [replace(t, evidence=e) for t, e in zip(tags, found, strict=True)]
                suggestions.append(tags)
        return suggestions

    def for_examples(
        self, batches: Iterator[Sequence[Example]], *, stored: bool
    ) -> Iterator[tuple[Example, list[Suggestion]]]:
        """Each is held out, and its suggestions have no evidence."""
        for batch in batches:
            texts = [example.text for example in batch]
            logits = self.scorer.score(texts, stored=stored, held_out=True).logits
            yield from zip(batch, self.from_logits(texts, logits), strict=True)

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
        allowed = ~self._muted[numbers]
        ticked = self._ticked(numbers[allowed], confidences[allowed]) if allowed.any() else []
        selected = taxonomy.with_ancestors(concepts[number].id for number in ticked)
        muted = taxonomy.never_suggested
        # On equal confidence the lower number, and so the parent, comes first.
        ranked = sorted(
            (-confidence, number)
            for confidence, number in zip(confidences.tolist(), numbers.tolist(), strict=True)
            if concepts[number].id not in muted or concepts[number].id in selected
        )
        return [
            Suggestion(concept.id, concept.label, round(-negated, 4), concept.id in selected)
            for rank, (negated, number) in enumerate(ranked)
            for concept in [concepts[number]]
            if rank < ALWAYS_LISTED or -negated >= LISTED_CONFIDENCE or concept.id in selected
        ]
