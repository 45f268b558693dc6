"""Finds the proposals that can be accepted unread at a promised precision."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tagger.domain.queue import certainty
from tagger.domain.reviews import Example
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.domain.training.quality import Agreement, PrecisionCut
from tagger.model.evaluation.diagnosis import Ratings
from tagger.model.evaluation.intervals import Share
from tagger.model.evaluation.metrics import Outcome, outcome_of

CERTAINTIES = [percent / 100 for percent in range(99, 0, -1)]


@dataclass(frozen=True)
class TagOverlap:
    """One document's most specific tags, against its review's."""

    right: int
    ticks: int
    found: int
    wanted: int

    @classmethod
    def of(cls, taxonomy: Taxonomy, outcome: Outcome) -> TagOverlap:
        ticks, wanted = map(taxonomy.most_specific, (outcome.selected, outcome.gold))
        right, found = outcome.gold.intersection(ticks), outcome.selected.intersection(wanted)
        return cls(len(right), len(ticks), len(found), len(wanted))


def agreement(compared: Collection[TagOverlap]) -> Agreement:
    return Agreement(
        len(compared),
        Share.of((each.right, each.ticks) for each in compared).estimate(),
        Share.of((each.found, each.wanted) for each in compared).estimate(),
    )


@dataclass(frozen=True)
class _Trial:
    certainty: float
    expected: tuple[float, int]  # right ticks by the model's own confidences, and all ticks
    compared: TagOverlap

    @classmethod
    def of(cls, taxonomy: Taxonomy, example: Example, tags: Sequence[Suggestion]) -> _Trial:
        ticked = {tag.id: tag.confidence for tag in tags if tag.selected}
        own = [ticked[id_] for id_ in taxonomy.most_specific(ticked)]
        compared = TagOverlap.of(taxonomy, outcome_of(taxonomy, example, ticked))
        return cls(certainty(tags), (sum(own), len(own)), compared)


def cuts(ratings: Ratings) -> list[PrecisionCut]:
    """Lists the cuts from the strictest to the laxest, each with the precision that it assures.

    Trying every cut and keeping the best would flatter it. So they are tested in a fixed sequence,
    and a cut assures no more than any before it. The sequence starts where the model's own
    confidences expect the highest bound, which no review has a say in.
    """
    trials = [_Trial.of(ratings.taxonomy, *each) for each in ratings.suggestions()]
    passing: dict[int, tuple[float, list[_Trial]]] = {}
    for least in CERTAINTIES:
        if passed := [trial for trial in trials if trial.certainty >= least]:
            passing.setdefault(len(passed), (least, passed))
    steps = list(passing.values())
    hopes = [Share.of(trial.expected for trial in passed).estimate().low for _, passed in steps]
    found, assured = [], 1.0
    for least, passed in steps[hopes.index(max(hopes)) :] if steps else []:
        agreed = agreement([trial.compared for trial in passed])
        assured = min(assured, agreed.precision.low)
        share = Share.of_documents(len(passed), len(trials)).estimate()
        found.append(PrecisionCut(least, assured, share, agreed))
    return found


def cut_for(found: Sequence[PrecisionCut], percent: int) -> PrecisionCut | None:
    """Finds the laxest cut that assures the precision, or None."""
    return next((cut for cut in reversed(found) if 100 * cut.assured >= percent), None)
