"""Runs a model: texts in, suggestions out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Example
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.tagging.ticking import Rated
from tagger.domain.training.runs import Method
from tagger.model.artefacts import Model
from tagger.model.context import ModelContext
from tagger.model.decision.calibration import Logits
from tagger.model.method import Scorer
from tagger.model.methods.shortlist.scorer import ShortlistScorer
from tagger.model.runtime.forks import map_in_forks
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.model.runtime.threads import in_batches


def scorer_class(method: Method) -> type[Scorer]:
    if method.uses_quick_stage:
        return ShortlistScorer
    from tagger.model.methods.published.scorer import PublishedScorer  # slow to import

    return PublishedScorer


class Suggester:
    """A model that is ready to tag: its scorer, with its calibration and thresholds."""

    def __init__(self, model: Model, scorer: Scorer, hierarchy: Hierarchy) -> None:
        self.model, self.scorer, self.hierarchy = model, scorer, hierarchy
        self._thresholds = model.thresholds.by_concept(hierarchy)
        self._rule = model.thresholds.rule

    @classmethod
    def open(cls, context: ModelContext, model: Model) -> Suggester:
        return cls(model, scorer_class(model.method).open(context, model), context.hierarchy)

    def suggest(
        self, texts: Sequence[Text], *, stored: bool = False, held_out: bool = False
    ) -> list[list[Suggestion]]:
        """Lists each text's suggestions with evidence, the most confident first.

        An empty text has none.
        """
        return list(self.stream(texts, stored=stored, held_out=held_out))

    def stream(
        self,
        texts: Sequence[Text],
        progress: Progress = silent,
        *,
        stored: bool = False,
        held_out: bool = False,
        evidence: bool = True,
    ) -> Iterator[list[Suggestion]]:
        """Yields each text's suggestions in turn, while later batches are being scored."""

        def suggest(batch: Sequence[Text]) -> list[list[Suggestion]]:
            scored = self.scorer.score(batch, stored=stored, held_out=held_out)
            suggestions = self.from_logits(batch, scored.logits)
            for row, tags in enumerate(suggestions):
                if evidence and scored.explain and tags:
                    found = scored.explain(row, [self.hierarchy.index[tag.id] for tag in tags])
                    tags[:] = [replace(t, evidence=e) for t, e in zip(tags, found, strict=True)]
            return suggestions

        return chain.from_iterable(map_in_forks(suggest, in_batches(texts, progress, "Tagging")))

    def rate(self, texts: Sequence[Text]) -> Iterator[list[Rated]]:
        """Yields all the rated candidates of each text. Nothing is stored."""

        def rate(batch: Sequence[Text]) -> list[list[Rated]]:
            logits = self.scorer.score(batch, stored=False, held_out=False).logits
            return list(self._rated(batch, logits))

        return chain.from_iterable(map_in_forks(rate, in_batches(texts)))

    def for_examples(
        self, batches: Iterator[Sequence[Example]], *, stored: bool
    ) -> Iterator[tuple[Example, list[Suggestion]]]:
        """Yields each example with its suggestions, held out and without evidence."""
        for example, rated in self.rate_examples(batches, stored=stored):
            yield example, self._rule.suggestions(self.hierarchy.taxonomy, rated)

    def rate_examples(
        self, batches: Iterator[Sequence[Example]], *, stored: bool
    ) -> Iterator[tuple[Example, list[Rated]]]:
        """Yields each example with all its rated candidates, scored as held out."""

        def rate(batch: Sequence[Example]) -> list[tuple[Example, list[Rated]]]:
            texts = [example.text for example in batch]
            logits = self.scorer.score(texts, stored=stored, held_out=True).logits
            return list(zip(batch, self._rated(texts, logits), strict=True))

        return chain.from_iterable(map_in_forks(rate, batches))

    def from_logits(self, texts: Sequence[Text], logits: Logits) -> list[list[Suggestion]]:
        taxonomy = self.hierarchy.taxonomy
        return [self._rule.suggestions(taxonomy, rated) for rated in self._rated(texts, logits)]

    def _rated(self, texts: Sequence[Text], logits: Logits) -> Iterator[list[Rated]]:
        confidences = self.model.calibration.confidences(logits, self.hierarchy)
        numbers, order = logits.concepts.sort()
        columns = (
            confidences.gather(1, order),
            self._thresholds[numbers],
            self.scorer.ends[numbers],
            logits.copied.gather(1, order) > 0,
        )
        for row, text in enumerate(texts):
            ids = (self.hierarchy.concepts[number].id for number in numbers[row].tolist())
            rated = map(Rated, ids, *(column[row].tolist() for column in columns), strict=True)
            yield [] if text.is_empty else list(rated)
