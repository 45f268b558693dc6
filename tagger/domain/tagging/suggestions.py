"""What a model proposes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tagger.domain.taxonomy.concepts import Taxonomy


@dataclass(frozen=True)
class NameMatch:
    """One of a concept's names, or a part of one, as the text spells it."""

    words: str
    count: int


@dataclass(frozen=True)
class SimilarDocument:
    id: str
    title: str  # or the opening words of one that has none
    similarity: float  # from 0 to 1


@dataclass(frozen=True)
class Evidence:
    """Why a concept is suggested."""

    passage: str  # a few hundred characters at most, as they stand in the text
    page: int | None  # from 1; None in a text without pages
    names: list[NameMatch]  # the most frequent first
    similar: list[SimilarDocument]  # reviewed ones that have the concept, the closest first


@dataclass(frozen=True)
class Suggestion:
    id: str
    label: str
    confidence: float
    selected: bool
    evidence: Evidence | None = None


@dataclass(frozen=True)
class WeightedSentence:
    """A sentence that a model attended to. Joined, the pieces give its text."""

    weight: float
    pieces: list[tuple[str, float]]  # words with their weights, and what lies between at zero


@dataclass(frozen=True)
class Tag:
    """A ticked suggestion with no ticked one below it, and its path in the taxonomy."""

    id: str
    label: str
    confidence: float
    path: str  # the labels from a root down, as "Science > Optics"


def chosen_tags(taxonomy: Taxonomy, suggestions: Iterable[Suggestion]) -> list[Tag]:
    """Lists the most specific of the selected suggestions as tags, the most confident first."""
    selected = {each.id: each for each in suggestions if each.selected}
    tags = [
        Tag(
            id_,
            selected[id_].label,
            selected[id_].confidence,
            " > ".join(map(taxonomy.label, taxonomy.path(id_))),
        )
        for id_ in taxonomy.most_specific(selected)
    ]
    return sorted(tags, key=lambda tag: -tag.confidence)


def offered(taxonomy: Taxonomy, suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Fits stored suggestions to today's taxonomy: after merges, without retired or muted ones."""
    found: dict[str, Suggestion] = {}
    for each in suggestions:
        (id_,) = taxonomy.after_merges([each.id])
        if id_ in taxonomy.concepts and id_ not in taxonomy.never_suggested:
            first = found.get(id_, each)
            found[id_] = replace(first, id=id_, selected=first.selected or each.selected)
    return list(found.values())
