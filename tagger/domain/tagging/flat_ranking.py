"""Ranks concepts for a client that knows no hierarchy."""

from collections.abc import Sequence

from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.tagging.ticking import Rated
from tagger.domain.taxonomy.concepts import Taxonomy


def flat_ranking(taxonomy: Taxonomy, rated: Sequence[Rated]) -> list[Suggestion]:
    """Ranks concepts by the confidence that their children do not account for.

    Cataloguers assign the most specific concept, but its parent is always the more confident. So a
    concept keeps only the share of its confidence that its children leave. That share is squared,
    since a small one is mostly noise.
    """
    muted = taxonomy.never_suggested
    confidence = {each.id: each.confidence for each in rated if each.id not in muted}
    left = dict(confidence)
    for id_, own in confidence.items():
        for parent in filter(left.__contains__, taxonomy.concepts[id_].parents):
            left[parent] -= own
    scores = {id_: round(rest**2 / confidence[id_], 4) for id_, rest in left.items() if rest > 0}
    ranked = sorted(filter(scores.__getitem__, scores), key=lambda id_: -scores[id_])
    return [Suggestion(id_, taxonomy.label(id_), scores[id_], False) for id_ in ranked]
