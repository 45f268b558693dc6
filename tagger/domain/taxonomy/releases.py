"""Joins a new release of a taxonomy with the edits made here since the last one."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from tagger.domain.taxonomy.changes import (
    Change,
    ChangeKind,
    changes_between,
    in_language,
    place,
    quoted,
)
from tagger.domain.taxonomy.concepts import (
    Concept,
    Taxonomy,
    end_of_merges,
    find_cycle,
    nearest_live,
    with_flat_merges,
)
from tagger.errors import InputError

# What the last release said of each concept that differs from it here; None if it was added here.
Released = Mapping[str, Concept | None]


class Release:
    """A new release joined with the edits made here, by a three-way merge of each field.

    Where both sides changed a field, the edit stays.
    """

    def __init__(self, ours: Taxonomy, released: Released, theirs: Taxonomy, revision: int) -> None:
        self._ours, self._theirs, self._conflicts = ours, theirs, list[Change]()
        self._last = {id_: c for id_, c in {**ours.everything, **released}.items() if c}
        # Concepts that a release drops are retired, never deleted, because reviews name them.
        dropped = {i: replace(c, retired=True) for i, c in self._last.items() if i not in theirs}
        given = {
            id_: replace(concept, since=ours.everything[id_].since if id_ in ours else revision)
            for id_, concept in (theirs.everything | dropped).items()
        }
        self._joined = given | {id_: self._join(id_, given.get(id_)) for id_ in released}
        self._keep_merge_targets()
        self._joined = with_flat_merges(self._joined)
        self._find_live_parents()
        self._break_cycles()
        self._point_out_twins()
        self.taxonomy = Taxonomy(self._joined.values())
        if not self.taxonomy.concepts:
            raise InputError("All of its concepts have been retired here. Reinstate one first.")
        self.released: Released = {
            id_: given.get(id_) for id_, each in self._joined.items() if each != given.get(id_)
        }
        self.changes = self._conflicts + changes_between(ours, self.taxonomy, self._joined)

    def count_replaced(self) -> tuple[int, int]:
        """Counts the last release's concepts that this one retires or renames, and all of them."""
        last, new = [c for c in self._last.values() if not c.retired], self._theirs.concepts
        replaced = sum(
            each.id not in new or each.label.casefold() not in map(str.casefold, new[each.id].names)
            for each in last
        )
        return replaced, len(last)

    def _conflict(self, concept: Concept, detail: str) -> None:
        self._conflicts.append(Change(ChangeKind.CONFLICT, concept.id, concept.label, detail))

    def _join(self, id_: str, theirs: Concept | None) -> Concept:
        ours, last = self._ours.everything[id_], self._last.get(id_, Concept(id_, ""))
        if theirs is None:
            return ours

        def text(what: str, was: str, here: str, there: str) -> str:
            if len({was, here, there}) == 3:
                self._conflict(ours, f"{what}: “{here}” stays, though the release has “{there}”")
            return there if here == was else here

        def texts(what: str, *sides: Mapping[str, str]) -> dict[str, str]:
            joined = {
                code: text(in_language(what, code), *(side.get(code, "") for side in sides))
                for code in {**sides[2], **sides[1]}
            }
            return {code: value for code, value in joined.items() if value}

        fate = self._fate(last, ours, theirs)
        return replace(
            ours,
            label=text("Name", last.label, ours.label, theirs.label),
            parents=self._parents(last, ours, theirs),
            labels=texts("Name", last.labels, ours.labels, theirs.labels),
            synonyms=_synonyms(last, ours, theirs),
            notes=texts("Scope note", last.notes, ours.notes, theirs.notes),
            notation=text("Notation", last.notation, ours.notation, theirs.notation),
            retired=fate.retired,
            merged_into=fate.merged_into,
        )

    def _fate(self, last: Concept, ours: Concept, theirs: Concept) -> Concept:
        """Chooses the side that says whether the concept is retired or merged."""
        was, here, there = ((each.retired, each.merged_into) for each in (last, ours, theirs))
        if len({was, here, there}) == 3 and theirs.merged_into:
            self._conflict(ours, "It stays as it is here, though the release replaces it")
        if here == was and theirs.retired and not ours.retired and ours != last:
            self._conflict(ours, "It was edited here, and the release retires it")
        return theirs if here == was else ours

    def _parents(self, last: Concept, ours: Concept, theirs: Concept) -> tuple[str, ...]:
        # A concept that only followed its retired or merged parent was not moved by anybody.
        if ours.parents in (last.parents, nearest_live(self._ours.everything, last.parents)):
            return theirs.parents
        if set(theirs.parents) not in (set(last.parents), set(ours.parents)) and not (
            ours.retired or theirs.retired
        ):
            here, there = place(self._ours, ours), place(self._theirs, theirs)
            self._conflict(ours, f"It stays {here}, though the release puts it {there}")
        return ours.parents

    def _keep_merge_targets(self) -> None:
        """Keeps a concept live if another was merged into it here, though the release retires it.

        Otherwise the reviews of both concepts would be left with a retired tag.
        """
        for merged in self._ours.retired.values():
            target, last = self._ours.concepts.get(merged.merged_into), self._last.get(merged.id)
            if target and not (last and last.merged_into):
                end = end_of_merges(self._joined, merged.id)
                if not end or self._joined[end].retired:
                    kept = replace(self._joined[target.id], retired=False, merged_into="")
                    self._joined[target.id] = kept
                    self._conflicts = [each for each in self._conflicts if each.id != target.id]
                    why = f"“{merged.label}” was merged into it"
                    self._conflict(target, f"The release retires it, but it stays, as {why}")

    def _find_live_parents(self) -> None:
        retired = {id_: each.label for id_, each in self._joined.items() if each.retired}
        for id_, concept in self._joined.items():
            if id_ not in retired:
                parents = tuple(p for p in nearest_live(self._joined, concept.parents) if p != id_)
                if parents != concept.parents:
                    self._joined[id_] = replace(concept, parents=parents)
                    lost = quoted(retired[each] for each in concept.parents if each in retired)
                    before = self._ours.concepts.get(id_)
                    if lost and not (before and before.parents == parents):
                        self._conflict(concept, f"It cannot stand under the retired {lost}")

    def _break_cycles(self) -> None:
        """Breaks each cycle by removing a link that was made here.

        The release has no cycle, so each holds such a link.
        """
        while cycle := find_cycle(self._joined):
            parent, child = next(
                (parent, child)
                for parent, child in pairwise(cycle)
                if parent not in self._given_parents(child)
            )
            concept = self._joined[child]
            others = tuple(each for each in concept.parents if each != parent)
            self._joined[child] = replace(concept, parents=others or self._given_parents(child))
            above = self._joined[parent].label
            self._conflict(concept, f"It leaves “{above}”, which the release puts below it")

    def _given_parents(self, id_: str) -> tuple[str, ...]:
        given = self._theirs.concepts[id_].parents if id_ in self._theirs.concepts else ()
        return tuple(parent for parent in given if not self._joined[parent].retired)

    def _point_out_twins(self) -> None:
        new = {
            c.label.casefold(): i for i, c in self._theirs.concepts.items() if i not in self._ours
        }
        for id_, concept in self._ours.concepts.items():
            if id_ not in self._last and (twin := new.get(concept.label.casefold())):
                self._conflict(concept, f"The release adds {twin} of the same name. Both are kept")


def _synonyms(last: Concept, ours: Concept, theirs: Concept) -> dict[str, list[str]]:
    """Joins the synonyms: what either side added is there, and what either removed is not."""
    joined = {}
    for code in {**theirs.synonyms, **ours.synonyms}:
        was, here, there = (side.synonyms.get(code, []) for side in (last, ours, theirs))
        both = dict.fromkeys([*here, *there])
        if names := [n for n in both if n not in was or (n in here and n in there)]:
            joined[code] = names
    return joined
