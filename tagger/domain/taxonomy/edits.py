"""What an admin can do to a concept. Each edit gives the concepts it changes, its own first."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tagger.domain.taxonomy import wording
from tagger.domain.taxonomy.concepts import Concept, Muted, Taxonomy, nearest_live
from tagger.errors import InputError, NotFoundError


def known(taxonomy: Taxonomy, id_: str) -> Concept:
    """Finds a concept, even a retired one, and refuses an unknown id."""
    if id_ not in taxonomy:
        raise NotFoundError(f"There is no concept with the id {id_!r}.")
    return taxonomy.everything[id_]


def live(taxonomy: Taxonomy, id_: str) -> Concept:
    """Finds a concept, and refuses an unknown or retired one."""
    if (concept := known(taxonomy, id_)).retired:
        raise InputError(f"“{concept.label}” is retired.")
    return concept


@dataclass(frozen=True)
class Add:
    label: str
    parent: str | None = None
    notation: str = ""
    note: str = ""
    id: str = ""  # by default, one that no release is likely to use
    action: Literal["add"] = "add"

    def apply(self, taxonomy: Taxonomy) -> list[Concept]:
        id_ = wording.tidy(self.id, "id") or f"local-{secrets.token_hex(5)}"
        if id_ in taxonomy:
            raise InputError(f"The id {id_!r} belongs to “{taxonomy.label(id_)}”.")
        concept = Concept(
            id_,
            wording.tidy_name(self.label),
            (live(taxonomy, self.parent).id,) if self.parent else (),
            notes=wording.tidy_texts({"": self.note}, "scope note", wording.MAX_NOTE),
            notation=wording.tidy(self.notation, "notation"),
        )
        wording.refuse_twin(taxonomy, concept)
        return [concept]


@dataclass(frozen=True)
class Describe:
    """Changes a concept's names, notation, notes or muting. What is None stays as it is."""

    id: str
    label: str | None = None
    notation: str | None = None
    labels: dict[str, str] | None = None
    synonyms: dict[str, list[str]] | None = None
    notes: dict[str, str] | None = None
    muted: Muted | None = None
    action: Literal["describe"] = "describe"

    def apply(self, taxonomy: Taxonomy) -> list[Concept]:
        new = old = live(taxonomy, self.id)
        if self.label is not None:
            new = replace(new, label=wording.tidy_name(self.label))
        if self.notation is not None:
            new = replace(new, notation=wording.tidy(self.notation, "notation"))
        if self.labels is not None:
            new = replace(new, labels=wording.tidy_texts(self.labels, "name"))
        if self.synonyms is not None:
            new = replace(new, synonyms=wording.tidy_synonyms(self.synonyms))
        if self.notes is not None:
            new = replace(new, notes=wording.tidy_texts(self.notes, "scope note", wording.MAX_NOTE))
        if self.muted is not None:
            new = replace(new, muted=self.muted)
        new = wording.with_main_name_synced(taxonomy, old, new)
        if new.label.casefold() != old.label.casefold():
            wording.refuse_twin(taxonomy, new)
        return [new]


@dataclass(frozen=True)
class Move:
    id: str
    parents: Sequence[str]  # all of them; none makes it a root
    action: Literal["move"] = "move"

    def apply(self, taxonomy: Taxonomy) -> list[Concept]:
        concept, parents = live(taxonomy, self.id), tuple(dict.fromkeys(self.parents))
        for parent in parents:
            _refuse_below(taxonomy, concept, live(taxonomy, parent), "go under")
        return [replace(concept, parents=parents)]


@dataclass(frozen=True)
class Merge:
    """Merges a live or retired concept into one that takes its reviews, children and names."""

    id: str
    into: str
    action: Literal["merge"] = "merge"

    def apply(self, taxonomy: Taxonomy) -> list[Concept]:
        concept, target = known(taxonomy, self.id), live(taxonomy, self.into)
        if concept.merged_into:
            raise InputError(f"“{concept.label}” is already merged. Reinstate it first.")
        _refuse_below(taxonomy, concept, target, "be merged into")
        synonyms = [(code, name) for code, names in concept.synonyms.items() for name in names]
        names = [*concept.labels.items(), ("", concept.label), *synonyms]
        # Reviews that could have chosen either of the two speak of the merged concept.
        since = min(concept.since, target.since)
        gaining = replace(wording.with_synonyms(target, names), since=since)
        return [*_retire(taxonomy, [concept.id], target.id, [target.id]), gaining]


@dataclass(frozen=True)
class Retire:
    id: str
    branch: bool = False  # else its children move up
    to_parent: bool = False  # reviews then have its first parent; else they keep the retired tag
    action: Literal["retire"] = "retire"

    def apply(self, taxonomy: Taxonomy) -> list[Concept]:
        concept = live(taxonomy, self.id)
        if self.to_parent and not concept.parents:
            raise InputError(f"“{concept.label}” has no broader concept to take its reviews.")
        going = {concept.id: None}
        if self.branch:
            for each in taxonomy.concepts.values():
                if each.parents and going.keys() >= set(each.parents):
                    going[each.id] = None
        if len(going) == len(taxonomy.concepts):
            raise InputError("A taxonomy needs at least one concept that is not retired.")
        successor = concept.parents[0] if self.to_parent else ""
        return _retire(taxonomy, going, successor, () if self.branch else concept.parents)


@dataclass(frozen=True)
class Reinstate:
    """Brings back a retired concept.

    It also undoes a merge: the reviews that chose the concept have it again.
    """

    id: str
    branch: bool = False  # with the retired concepts below it
    action: Literal["reinstate"] = "reinstate"

    def apply(self, taxonomy: Taxonomy) -> list[Concept]:
        if not (concept := known(taxonomy, self.id)).retired:
            raise InputError(f"“{concept.label}” is not retired.")
        back, level = dict[str, Concept](), [concept]
        while level:
            back |= {each.id: replace(each, retired=False, merged_into="") for each in level}
            others = (each for each in taxonomy.retired.values() if each.id not in back)
            level = [each for each in others if self.branch and back.keys() & set(each.parents)]
        after = taxonomy.everything | back
        changed = [
            replace(each, parents=tuple(p for p in nearest_live(after, each.parents) if p != id_))
            for id_, each in back.items()
        ]
        if (target := taxonomy.concepts.get(concept.merged_into)) is not None:
            names = concept.names
            kept = {
                code: [n for n in own if n not in names] for code, own in target.synonyms.items()
            }
            changed.append(replace(target, synonyms={c: own for c, own in kept.items() if own}))
        return changed


Edit = Add | Describe | Move | Merge | Retire | Reinstate


def _refuse_below(taxonomy: Taxonomy, concept: Concept, other: Concept, verb: str) -> None:
    if other.id == concept.id:
        raise InputError(f"“{concept.label}” cannot {verb} itself.")
    if concept.id in taxonomy.ancestors([other.id]):
        raise InputError(f"“{concept.label}” cannot {verb} “{other.label}”, which lies below it.")


def _retire(
    taxonomy: Taxonomy, ids: Collection[str], successor: str, adopters: Sequence[str]
) -> list[Concept]:
    """Retires concepts, and lists all that this changes.

    The `successor`, if any, takes over their reviews, and the `adopters` their children.
    """
    changed = [replace(taxonomy.everything[i], retired=True, merged_into=successor) for i in ids]
    gone = set(ids)
    for each in taxonomy.everything.values():
        if successor and each.merged_into in gone:
            changed.append(replace(each, merged_into=successor))
        elif not (each.retired or each.id in gone or gone.isdisjoint(each.parents)):
            parents = (new for old in each.parents for new in (adopters if old in gone else [old]))
            changed.append(replace(each, parents=tuple(dict.fromkeys(parents))))
    return changed
