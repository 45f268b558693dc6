"""Collects what a reader finds, and checks it as a whole."""

from collections.abc import Mapping
from dataclasses import replace

from tagger.domain.taxonomy.concepts import (
    Concept,
    Taxonomy,
    check_size,
    find_cycle,
    with_flat_merges,
)
from tagger.errors import InputError
from tagger.settings import MAX_DEPTH

Earlier = Mapping[str, tuple[str, ...]]  # the last release's ids, each with its parents


class Draft:
    """The concepts and warnings that have been read from a taxonomy file so far."""

    def __init__(self, earlier: Earlier) -> None:
        self.earlier = earlier
        self.concepts: dict[str, Concept] = {}
        self.warnings: list[str] = []
        self.places: dict[str, str] = {}  # where each concept is last named, such as "Line 4"

    def add(self, concept: Concept, place: str) -> None:
        """Adds a concept. A repeated id gains the parents, names and notes that it lacked."""
        first = self.concepts.get(concept.id)
        if first is None:
            check_size(len(self.concepts) + 1)
        elif first.label and concept.label and concept.label.casefold() != first.label.casefold():
            raise InputError(
                f"{place} calls {concept.id} {concept.label!r}, but it is {first.label!r} in "
                f"{self.places[concept.id].lower()}. Give each concept an id of its own."
            )
        self.concepts[concept.id] = joined(first, concept) if first else concept
        self.places[concept.id] = place

    def finish(self) -> Taxonomy:
        """Makes the taxonomy, or refuses a draft that has a cycle or no concepts."""
        try:
            taxonomy = Taxonomy(with_flat_merges(self.concepts).values())
        except InputError:
            if self.places and (cycle := find_cycle(self.concepts)[:MAX_DEPTH]):
                steps = [f"{id_} ({self.places[id_].lower()})" for id_ in cycle[:-1]]
                raise InputError(
                    f"The hierarchy has a cycle: {' > '.join([*steps, cycle[-1]])}. Remove one "
                    "of its links, or tell two concepts of one name apart by ids."
                ) from None
            raise
        if not taxonomy.concepts:
            raise InputError(f"It holds no concepts{' but retired ones' * bool(taxonomy.retired)}.")
        taxonomy.warnings[:0] = self.warnings
        return taxonomy


def joined(first: Concept, later: Concept) -> Concept:
    """Merges two descriptions of one concept. Where both say something, the first counts."""
    synonyms = {
        code: list(dict.fromkeys([*first.synonyms.get(code, ()), *later.synonyms.get(code, ())]))
        for code in {**first.synonyms, **later.synonyms}
    }
    return replace(
        first,
        id=first.id or later.id,
        label=first.label or later.label,
        parents=tuple(dict.fromkeys(first.parents + later.parents)),
        labels={**first.labels, **later.labels, **first.labels},
        synonyms=synonyms,
        notes={**first.notes, **later.notes, **first.notes},
        notation=first.notation or later.notation,
        retired=first.retired or later.retired,
        muted=first.muted or later.muted,
        merged_into=first.merged_into or later.merged_into,
    )


def shown_language(labels: Mapping[str, object]) -> str:
    """Chooses the language of the label that is shown.

    It is English or a variety of it, else the label without a language, else the first by code.
    """
    return min(labels, key=lambda code: (code.partition("-")[0] != "en", code), default="")
