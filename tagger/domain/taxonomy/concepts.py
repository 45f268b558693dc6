"""Concepts and their hierarchy."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from tagger.errors import InputError, TooLargeError
from tagger.settings import MAX_CONCEPTS, MAX_DEPTH


class Muted(StrEnum):
    """Whether a concept, or its whole branch, is never suggested. People can still assign it."""

    NO = ""
    CONCEPT = "concept"  # except as the ancestor of another suggestion
    BRANCH = "branch"


@dataclass(frozen=True)
class Concept:
    """One subject of a taxonomy, with its names, notes and parents.

    The mappings are keyed by language code, or by "" where the source names none.
    """

    id: str
    label: str
    parents: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    synonyms: Mapping[str, list[str]] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)
    notation: str = ""
    retired: bool = False
    since: int = 1  # the taxonomy revision that added it; older reviews say nothing about it
    muted: str = Muted.NO
    merged_into: str = ""  # the concept that stands for this retired one; never a merged one

    @property
    def names(self) -> list[str]:
        """The label, its translations, then the synonyms."""
        synonyms = (name for names in self.synonyms.values() for name in names)
        return list(dict.fromkeys([self.label, *self.labels.values(), *synonyms]))

    @property
    def note(self) -> str:
        """One scope note: that without a language, or else an English one, or else any."""
        varieties = (code for code in self.notes if code.startswith("en-"))
        codes = ("", "en", *varieties, *self.notes)
        return next(filter(None, map(self.notes.get, codes)), "")


class Taxonomy:
    """A checked hierarchy. `concepts` holds the live ones, parents before their children."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        everything = {concept.id: concept for concept in concepts}
        check_size(len(everything))
        self.retired = {id_: concept for id_, concept in everything.items() if concept.retired}
        self.warnings: list[str] = []
        live = {id_: concept for id_, concept in everything.items() if not concept.retired}
        for id_, concept in live.items():
            if lost := [parent for parent in concept.parents if parent not in live]:
                kept = tuple(parent for parent in concept.parents if parent in live)
                live[id_] = replace(concept, parents=kept)
                self.warnings.append(
                    f"{id_}: its parent {lost[0]} is missing or retired"
                    + ("." if kept else ", so it became a root.")
                )
        self.depth = _depths(live)
        self.concepts = {id_: live[id_] for id_ in sorted(live, key=self.depth.__getitem__)}
        self.everything = everything | live  # in the order given

    def __contains__(self, id_: str) -> bool:
        return id_ in self.everything

    def changed(self, concepts: Iterable[Concept]) -> Taxonomy:
        """Makes a copy in which these replace the concepts of the same ids. New ones come last."""
        return Taxonomy([*self.everything.values(), *concepts])

    def counts(self) -> dict[str, int]:
        return {
            "concepts": len(self.concepts),
            "roots": sum(not concept.parents for concept in self.concepts.values()),
            "multi_parent": sum(len(concept.parents) > 1 for concept in self.concepts.values()),
            "max_depth": max(self.depth.values(), default=0),
            "deprecated": len(self.retired),
        }

    def levels(self) -> list[list[str]]:
        """Lists the ids on each level, from the roots down."""
        return [list(ids) for _, ids in groupby(self.concepts, self.depth.__getitem__)]

    def label(self, id_: str) -> str:
        return self.everything[id_].label

    def ancestors(self, ids: Iterable[str]) -> set[str]:
        found: set[str] = set()
        level = set(ids) & self.concepts.keys()
        while level:
            level = {parent for id_ in level for parent in self.concepts[id_].parents} - found
            found |= level
        return found

    @cached_property
    def children(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {id_: [] for id_ in self.concepts}
        for concept in self.concepts.values():
            for parent in concept.parents:
                found[parent].append(concept.id)
        return found

    def with_descendants(self, ids: Iterable[str]) -> set[str]:
        level = set(ids) & self.concepts.keys()
        found = set(level)
        while level:
            level = {child for id_ in level for child in self.children[id_]} - found
            found |= level
        return found

    @cached_property
    def never_suggested(self) -> set[str]:
        muted = [concept for concept in self.concepts.values() if concept.muted]
        branches = (concept.id for concept in muted if concept.muted == Muted.BRANCH)
        return self.with_descendants(branches) | {concept.id for concept in muted}

    def after_merges(self, ids: Iterable[str]) -> list[str]:
        """Replaces each merged concept's id with that of the one that stands for it."""
        retired = self.retired
        return list(dict.fromkeys((i in retired and retired[i].merged_into) or i for i in ids))

    def with_ancestors(self, ids: Iterable[str]) -> set[str]:
        live = set(ids) & self.concepts.keys()
        return live | self.ancestors(live)

    def most_specific(self, ids: Iterable[str]) -> list[str]:
        """Sorts the ids, leaving out each that is an ancestor of another."""
        given = set(ids)
        return sorted(given - self.ancestors(given) if len(given) > 1 else given)

    def path(self, id_: str) -> list[str]:
        """Lists the ids from a root down to the concept, by way of first parents."""
        parents = self.concepts[id_].parents
        return [*self.path(parents[0]), id_] if parents else [id_]


def check_size(concepts: int) -> None:
    if concepts > MAX_CONCEPTS:
        raise TooLargeError(f"The taxonomy has more than {MAX_CONCEPTS:,} concepts.")


def nearest_live(concepts: Mapping[str, Concept], ids: Iterable[str]) -> tuple[str, ...]:
    """Finds the live concepts that stand for these ids.

    A merged concept gives way to the one that it was merged into, a retired one to its parents.
    """
    found, seen, waiting = [], set(), list(ids)
    while waiting:
        if (concept := concepts.get(waiting.pop(0))) and concept.id not in seen:
            seen.add(concept.id)
            if concept.retired:
                waiting[:0] = [concept.merged_into] if concept.merged_into else concept.parents
            else:
                found.append(concept.id)
    return tuple(found)


def end_of_merges(concepts: Mapping[str, Concept], id_: str) -> str:
    """Follows a chain of merges to its end: "" if there is none, or it is broken or circular."""
    end, passed = id_, {id_}
    while target := concepts[end].merged_into:
        if target in passed or target not in concepts:
            return ""
        passed.add(end := target)
    return "" if end == id_ else end


def with_flat_merges(concepts: Mapping[str, Concept]) -> dict[str, Concept]:
    """Points each merged concept straight at the end of its chain of merges."""
    return {
        id_: replace(each, merged_into=end_of_merges(concepts, id_)) if each.merged_into else each
        for id_, each in concepts.items()
    }


def find_cycle(concepts: Mapping[str, Concept]) -> list[str]:
    """Lists the ids of a cycle among the live concepts, or nothing if there is none.

    Each id is a parent of the next, and the last is the first again.
    """
    try:
        TopologicalSorter(
            {id_: c.parents for id_, c in concepts.items() if not c.retired}
        ).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _depths(concepts: Mapping[str, Concept]) -> dict[str, int]:
    """Finds the length of each concept's longest path; a root has 1."""
    children = defaultdict(list)
    for id_, concept in concepts.items():
        for parent in concept.parents:
            children[parent].append(id_)
    depth: dict[str, int] = {}
    # Level by level, which is several times quicker than a topological sort. Every edit runs it.
    level = {id_ for id_, concept in concepts.items() if not concept.parents}
    for number in range(1, MAX_DEPTH + 1):
        depth.update(dict.fromkeys(level, number))
        level = {child for id_ in level & children.keys() for child in children[id_]}
    if level or len(depth) < len(concepts):
        if cycle := " > ".join(find_cycle(concepts)[:MAX_DEPTH]):
            raise InputError(f"The hierarchy has a cycle: {cycle}. Remove one of its links.")
        raise TooLargeError(f"{min(level)} lies more than {MAX_DEPTH} levels deep.")
    return depth
