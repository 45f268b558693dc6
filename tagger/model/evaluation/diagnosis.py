"""Finds what a model does well and badly, from its stored ratings of held-out reviews."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from tagger.domain.reviews import Example
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.tagging.ticking import Rated, TickingRule
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.domain.training.quality import (
    Confusion,
    Diagnosis,
    Performance,
    Reliability,
    WeakConcept,
)
from tagger.model.evaluation.intervals import Share
from tagger.model.evaluation.metrics import Evaluator, HitCounts, Outcome, outcome_of

LISTED = 10  # of the weakest concepts, and of the confused pairs
FEWEST_MISTAKES = 2  # one is chance


@dataclass(frozen=True)
class Ratings:
    """A model's candidates for each of some reviews, and the rule by which it ticks them."""

    taxonomy: Taxonomy
    rule: TickingRule
    documents: Sequence[tuple[Example, Sequence[Rated]]]

    def leaning(self, lean: int) -> Ratings:
        """Makes a copy whose rule has this lean."""
        return replace(self, rule=replace(self.rule, lean=lean))

    def suggestions(self) -> Iterator[tuple[Example, list[Suggestion]]]:
        for example, rated in self.documents:
            yield example, self.rule.suggestions(self.taxonomy, rated)

    def outcomes(self) -> list[Outcome]:
        return [
            outcome_of(self.taxonomy, example, self.rule.ticked(self.taxonomy, rated))
            for example, rated in self.documents
        ]


def performance(taxonomy: Taxonomy, outcomes: Sequence[Outcome]) -> Performance:
    sizes = [(len(e.selected & e.gold), len(e.selected), len(e.gold)) for e in outcomes]
    tags = sum(len(taxonomy.most_specific(each.selected)) for each in outcomes)
    return Performance(
        Share.of((hits, ticks) for hits, ticks, _ in sizes).estimate(),
        Share.of((hits, gold) for hits, _, gold in sizes).estimate(),
        Share.of((2 * hits, ticks + gold) for hits, ticks, gold in sizes).estimate(),
        tags / len(outcomes),
        sum(not each.selected for each in outcomes) / len(outcomes),
    )


def diagnose(ratings: Ratings, examples: Mapping[str, int]) -> Diagnosis:
    """Measures a model overall and by level, and finds its weak and its confused concepts.

    `examples` counts the reviews that taught each concept.
    """
    taxonomy, tally = ratings.taxonomy, Evaluator(ratings.taxonomy)
    outcomes = [tally.add(example, tags) for example, tags in ratings.suggestions()]
    used = tally.counts.gold | tally.counts.selected
    levels = {
        level: performance(taxonomy, _among(outcomes, ids))
        for level in sorted({taxonomy.depth[id_] for id_ in used})
        for ids in [{id_ for id_ in used if taxonomy.depth[id_] == level}]
    }
    bins, error = tally.calibration()
    correct = (share.estimate() for _, share in sorted(tally.correct.items()))
    return Diagnosis(
        performance(taxonomy, outcomes),
        tally.counts.measures(used).macro_f1 / 100,
        levels,
        [Reliability(each.confidence, share) for each, share in zip(bins, correct, strict=True)],
        error,
        _weakest(taxonomy, tally.counts, examples),
        _confused(taxonomy, outcomes, tally.counts),
    )


def _among(outcomes: Sequence[Outcome], ids: set[str]) -> list[Outcome]:
    return [Outcome(each.selected & ids, each.gold & ids) for each in outcomes]


def _weakest(
    taxonomy: Taxonomy, counts: HitCounts, examples: Mapping[str, int]
) -> list[WeakConcept]:
    """Lists the concepts with the lowest F1.

    They are ranked by the top of the interval, so that bad luck on a few documents does not lead.
    """
    weak, hits, tags = [], counts.hits.total(), counts.gold.total() + counts.selected.total()
    for id_ in counts.gold | counts.selected:
        found = counts.hits[id_]
        missed, wrong = counts.gold[id_] - found, counts.selected[id_] - found
        below_overall = found * tags <= hits * (2 * found + missed + wrong)
        if missed + wrong >= FEWEST_MISTAKES and below_overall:
            f1 = Share.of([(2, 2)] * found + [(0, 1)] * (missed + wrong)).estimate()
            label, taught = taxonomy.label(id_), examples.get(id_, 0)
            weak.append(WeakConcept(id_, label, f1, found, missed, wrong, taught))
    return sorted(weak, key=lambda each: (each.f1.high, each.id))[:LISTED]


def _confused(
    taxonomy: Taxonomy, outcomes: Sequence[Outcome], counts: HitCounts
) -> list[Confusion]:
    def lacking(own: Collection[str], other: Collection[str]) -> list[str]:
        return [id_ for id_ in taxonomy.most_specific(own) if id_ not in other]

    pairs = Counter(
        pair
        for each in outcomes
        for pair in product(lacking(each.gold, each.selected), lacking(each.selected, each.gold))
    )
    return [
        Confusion(taxonomy.label(missed), taxonomy.label(wrong), count, counts.gold[missed])
        for (missed, wrong), count in pairs.most_common(LISTED)
        if count >= FEWEST_MISTAKES
    ]
