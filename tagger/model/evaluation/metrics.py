"""Scores suggestions against reviews, one document at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from tagger.domain.reviews import Example
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.domain.training.reports import (
    CalibrationBin,
    ConceptReport,
    Evaluation,
    LevelReport,
    Measures,
    RankReport,
)
from tagger.domain.training.runs import Scores
from tagger.model.evaluation.intervals import Share

RANKS = (1, 3, 5, 10)
BINS = 10
LEAST_BINNED = 0.1  # the many near-zero confidences would hide the errors of the others


@dataclass(frozen=True)
class Outcome:
    """One document's selected tags and its review's, both with their ancestors."""

    selected: set[str]
    gold: set[str]


def outcome_of(taxonomy: Taxonomy, example: Example, ticked: Iterable[str]) -> Outcome:
    """Pairs a document's ticks with its review, leaving out concepts that came after the review."""
    gold = taxonomy.with_ancestors(example.labels)
    return Outcome({id_ for id_ in ticked if _judged(taxonomy, example, id_, gold)}, gold)


def _judged(taxonomy: Taxonomy, example: Example, id_: str, gold: set[str]) -> bool:
    """Tells whether a review speaks of a concept: it says nothing of those added after it."""
    return id_ in gold or taxonomy.concepts[id_].since <= example.revision


def examples_by_concept(taxonomy: Taxonomy, reviewed: Iterable[Example]) -> Counter[str]:
    """Counts the reviews that have each concept, or one below it."""
    return Counter(id_ for each in reviewed for id_ in taxonomy.with_ancestors(each.labels))


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


class HitCounts:
    """For each concept: how many documents had it selected, had it in the review, and both."""

    def __init__(self) -> None:
        self.hits, self.selected, self.gold = Counter[str](), Counter[str](), Counter[str]()

    def add(self, outcome: Outcome) -> None:
        self.hits.update(outcome.selected & outcome.gold)
        self.selected.update(outcome.selected)
        self.gold.update(outcome.gold)

    def measures(self, ids: Collection[str]) -> Measures:
        hits, selected, gold = (
            sum(c[i] for i in ids) for c in (self.hits, self.selected, self.gold)
        )
        f1 = [2 * self.hits[i] / (self.selected[i] + self.gold[i]) for i in ids if self.gold[i]]
        return Measures(
            _percent(hits, selected),
            _percent(hits, gold),
            _percent(2 * hits, selected + gold),
            _percent(math.fsum(f1), len(f1)),
            _percent(math.fsum(f1), len(ids)),
        )


class Evaluator:
    """Adds up how suggestions compare with reviews, and reports the figures."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy, self.counts = taxonomy, HitCounts()
        self._documents = self._with_tags = 0
        self._at_k = {k: [0.0, 0.0, 0.0] for k in RANKS}
        self.correct = defaultdict[int, Share](Share)  # by bin of confidence
        self._confidence = [0.0] * BINS

    def add(self, example: Example, tags: Sequence[Suggestion]) -> Outcome:
        """Counts one document's suggestions, which must come most confident first."""
        outcome = outcome_of(self._taxonomy, example, (tag.id for tag in tags if tag.selected))
        gold = outcome.gold
        tags = [tag for tag in tags if _judged(self._taxonomy, example, tag.id, gold)]
        self.counts.add(outcome)
        self._documents += 1
        self._with_tags += bool(gold)
        for k, sums in self._at_k.items() if gold else ():
            ranks = [rank for rank, tag in enumerate(tags[:k]) if tag.id in gold]
            sums[0] += len(ranks) / k
            sums[1] += len(ranks) / len(gold)
            sums[2] += _discounted(ranks) / _discounted(range(min(k, len(gold))))
        binned = defaultdict[int, list[bool]](list)
        for tag in tags:
            if tag.confidence >= LEAST_BINNED:
                number = min(int(tag.confidence * BINS), BINS - 1)
                binned[number].append(tag.id in gold)
                self._confidence[number] += tag.confidence
        for number, right in binned.items():
            self.correct[number].add(sum(right), len(right))
        return outcome

    def calibration(self) -> tuple[list[CalibrationBin], float | None]:
        """Gives the bins that hold a tag, and the expected calibration error."""
        bins = [
            CalibrationBin(n / BINS, s.whole, self._confidence[n] / s.whole, s.part / s.whole)
            for n, s in sorted(self.correct.items())
        ]
        error = sum(each.tags * abs(each.confidence - each.correct) for each in bins)
        return bins, error / sum(each.tags for each in bins) if bins else None

    def report(self, training: Sequence[Example]) -> Evaluation:
        taxonomy, counts = self._taxonomy, self.counts
        examples = examples_by_concept(taxonomy, training)
        levels = [
            LevelReport(
                level, len(ids), sum(examples[i] for i in ids) / len(ids), counts.measures(ids)
            )
            for level, ids in enumerate(taxonomy.levels(), 1)
        ]
        at_k = [
            RankReport(k, *(_percent(each, self._with_tags) for each in sums))
            for k, sums in self._at_k.items()
        ]
        bins, error = self.calibration()
        used = sorted(counts.gold | counts.selected, key=lambda id_: (-counts.gold[id_], id_))
        return Evaluation(
            self._documents,
            counts.measures(taxonomy.concepts),
            levels,
            at_k,
            error,
            bins,
            [self._concept(id_, examples[id_]) for id_ in used],
        )

    def _concept(self, id_: str, examples: int) -> ConceptReport:
        counts, own = self.counts, self.counts.measures([id_])
        described = id_, self._taxonomy.label(id_), self._taxonomy.depth[id_], examples
        return ConceptReport(
            *described,
            counts.gold[id_],
            counts.selected[id_],
            own.precision,
            own.recall,
            own.micro_f1,
        )


def _discounted(ranks: Sequence[int]) -> float:
    return sum(1 / math.log2(rank + 2) for rank in ranks)


def f1_scores(outcomes: Sequence[Outcome]) -> Scores:
    counts = HitCounts()
    for outcome in outcomes:
        counts.add(outcome)
    measures = counts.measures(counts.gold | counts.selected)
    return Scores(round(measures.micro_f1, 1), round(measures.macro_f1, 1))
