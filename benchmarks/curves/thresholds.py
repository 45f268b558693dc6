"""The one rule that turns every system's confidences into ticks."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy

Confidences = Mapping[str, float]


class Cut(NamedTuple):
    """What a threshold ticks on one level."""

    threshold: float
    ticked: int
    hits: int


def tick_alike(
    taxonomy: Taxonomy, tagged: Sequence[Sequence[Suggestion]], gold: Sequence[set[str]]
) -> list[list[Suggestion]]:
    """Ticks the odd records by thresholds tuned on the even ones, and the other way round."""
    records = [lifted(taxonomy, tags) for tags in tagged]
    by_half = [tune(taxonomy, records[other::2], gold[other::2]) for other in (1, 0)]
    return [_ticked(taxonomy, record, by_half[n % 2]) for n, record in enumerate(records)]


def lifted(taxonomy: Taxonomy, tags: Sequence[Suggestion]) -> Confidences:
    """Raises each concept to the best confidence in its subtree."""
    best: dict[str, float] = {}
    waiting = [(tag.id, tag.confidence) for tag in tags]
    while waiting:
        id_, confidence = waiting.pop()
        if confidence > best.get(id_, 0):
            best[id_] = confidence
            waiting += [(parent, confidence) for parent in taxonomy.concepts[id_].parents]
    return best


def tune(
    taxonomy: Taxonomy, records: Sequence[Confidences], gold: Sequence[set[str]]
) -> dict[int, float]:
    """A threshold for each level, which together give the tags above them the best micro-F1.

    Every confidence that occurs is tried, so a system's scale does not matter.
    """
    judged = defaultdict(list)
    for confidences, wanted in zip(records, gold, strict=True):
        for id_, confidence in confidences.items():
            judged[taxonomy.depth[id_]].append((confidence, id_ in wanted))
    cuts = {level: _cuts(tags) for level, tags in judged.items()}
    # Dinkelbach's method: given the F1 so far, each level's best cut is found on its own.
    f1 = 0.0
    while True:
        best = {
            level: max(own, key=lambda cut: 2 * cut.hits - f1 * cut.ticked)
            for level, own in cuts.items()
        }
        total = sum(cut.ticked for cut in best.values()) + sum(map(len, gold))
        reached = 2 * sum(cut.hits for cut in best.values()) / max(total, 1)
        if reached <= f1:
            return {level: cut.threshold for level, cut in best.items()}
        f1 = reached


def _cuts(tags: list[tuple[float, bool]]) -> list[Cut]:
    cuts = [Cut(math.inf, 0, 0)]
    for confidence, tied in groupby(sorted(tags, reverse=True), itemgetter(0)):
        correct = [is_gold for _, is_gold in tied]
        cuts.append(Cut(confidence, cuts[-1].ticked + len(correct), cuts[-1].hits + sum(correct)))
    return cuts


def _ticked(
    taxonomy: Taxonomy, confidences: Confidences, thresholds: Mapping[int, float]
) -> list[Suggestion]:
    selected = taxonomy.with_ancestors(
        id_
        for id_, confidence in confidences.items()
        if confidence >= thresholds.get(taxonomy.depth[id_], math.inf)
    )
    ranked = sorted(confidences, key=lambda id_: -confidences[id_])
    return [Suggestion(id_, "", confidences[id_], id_ in selected) for id_ in ranked]
