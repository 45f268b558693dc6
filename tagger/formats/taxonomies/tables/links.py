"""Reads rows that name their parents, and finds the concepts that those cells mean."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from tagger.domain.taxonomy.concepts import Concept
from tagger.errors import InputError
from tagger.formats.tables.sheets import Table
from tagger.formats.taxonomies.cells import exact_values, value, values
from tagger.formats.taxonomies.draft import Draft, shown_language
from tagger.formats.taxonomies.marks import is_blank
from tagger.formats.taxonomies.tables import levels
from tagger.formats.taxonomies.tables.columns import Columns

_NO_PARENT = ("0", "-1", "root", "top")
_NUMBER = re.compile(r"(\d+)(\.0)?")


def read(table: Table, own: Columns, paths: list[levels.Path], draft: Draft) -> None:
    """Reads the rows into the draft, each under the parents that it names.

    If the table has level columns too, they give at most the labels and a warning.
    """
    ids = []
    for at, (number, cells) in enumerate(table.rows):
        concept = own.concept(cells)
        if paths and paths[at] and not own.labels:
            concept = replace(concept, label=paths[at][-1][0])
        ids.append(add_row(concept, own, table.place(number), draft))
    finder = _Finder(table, own, ids, draft)
    parents: dict[str, list[str]] = defaultdict(list)
    for id_, (number, cells) in zip(ids, table.rows, strict=True):
        for column in own.parents:
            if cells[column]:
                parents[id_] += finder.ids(cells[column], table.place(number))
    for id_, found in parents.items():
        draft.concepts[id_] = replace(draft.concepts[id_], parents=tuple(dict.fromkeys(found)))
    if paths:
        for id_, (number, _), path in zip(ids, table.rows, paths, strict=True):
            _compare(draft.concepts[id_], [name for name, _ in path], table.place(number), draft)


def add_row(concept: Concept, own: Columns, place: str, draft: Draft) -> str:
    """Adds a row's concept to the draft and returns its id: without a column for ids, its label."""
    labels = concept.labels
    if own.id is None:
        id_ = concept.label or labels.get("en") or next(iter(labels.values()), "")
        concept = replace(concept, id=id_)
    if not concept.id:
        raise InputError(f"{place} has no {'label' if own.id is None else 'id'}.")
    known = draft.concepts.get(concept.id)
    for code, label in labels.items() if known and not concept.label else ():
        if known and known.labels.get(code, label).casefold() != label.casefold():
            raise InputError(
                f"{place} calls {concept.id} {label!r}, but it is {known.labels[code]!r} above."
            )
    draft.add(concept, place)
    return concept.id


def resolve(table: Table, own: Columns, draft: Draft) -> None:
    """Finds the replacements of retired concepts. Of several, none takes over."""
    finder = _Finder(table, own, [], draft)
    for id_, concept in draft.concepts.items():
        if concept.merged_into and concept.merged_into not in draft.concepts:
            found = finder.ids(concept.merged_into, draft.places[id_])
            draft.concepts[id_] = replace(concept, merged_into=found[0] if len(found) == 1 else "")


def with_main_label(concept: Concept, own: Columns, place: str) -> Concept:
    """Gives a main label to a concept that has none, or refuses its row."""
    if labels := concept.labels:
        english = shown_language(labels)
        code = english if english.partition("-")[0] == "en" else next(iter(labels))
        return replace(concept, label=labels[code])
    # Annif marks a retired subject by leaving out its labels.
    if concept.retired or (own.id == own.single.get("uri") and not own.parents):
        return replace(concept, label=concept.notation or concept.id, retired=True)
    raise InputError(f"{place} has no label.")


def _compare(concept: Concept, path: list[str], place: str, draft: Draft) -> None:
    def is_called(name: str, each: Concept) -> bool:
        return name.casefold() in map(str.casefold, (each.id, each.notation, *each.names))

    if not path:
        return
    above = path[:-1] if is_called(path[-1], concept) else path
    parents = [draft.concepts.get(id_) or Concept(id_, id_) for id_ in concept.parents]
    if not (any(is_called(above[-1], each) for each in parents) if above else not parents):
        by_levels = f"under {above[-1]!r}" if above else "at the top"
        by_parent = f"under {parents[0].label or parents[0].id!r}" if parents else "at the top"
        draft.warnings.append(
            f"{place}: the parent column puts {concept.id} {by_parent}, and the levels "
            f"{by_levels}. The parent column counts."
        )


class _Finder:
    """Finds the concepts that a cell names.

    People also name a concept by its label or notation, in another case, or without zeros.
    """

    def __init__(self, table: Table, own: Columns, row_ids: list[str], draft: Draft) -> None:
        self._table, self._own, self._row_ids, self._concepts = table, own, row_ids, draft.concepts

    def ids(self, cell: str, place: str) -> list[str]:
        """Lists the ids of the concepts that a cell names.

        What matches nothing is returned as it is, to be reported as missing.
        """
        if exact := exact_values(cell):
            return [self._find(each, place, loosely=len(exact) > 1) or each for each in exact]
        text = value(cell)
        if found := self._find(text, place):
            return [found]
        if is_blank(text) or text.lower() in _NO_PARENT:
            return []
        for parts in (text.split(","), text.split(" ") if self._own.id is not None else []):
            if len(parts) > 1 and all(part.strip() in self._concepts for part in parts):
                return [part.strip() for part in parts]
        return [self._find(part, place) or part for part in values(cell)]

    def _find(self, text: str, place: str, *, loosely: bool = True) -> str:
        if text in self._concepts or not loosely:
            return text
        keys = [text.casefold(), "" if text in _NO_PARENT else _as_number(text)]
        for aliases, key in zip(self._aliases, [keys[0], *keys], strict=True):
            if matches := aliases.get(key):
                if len(matches) > 1:
                    raise InputError(f"{place}: {text!r} fits several concepts. Use its id.")
                return min(matches)
        return ""

    @cached_property
    def _aliases(self) -> list[dict[str, set[str]]]:
        """Indexes the ids by what else a concept is called, from the surest to the least sure."""
        main, other, numbers = found = [defaultdict[str, set[str]](set) for _ in range(3)]
        for id_, concept in self._concepts.items():
            for alias in (id_, concept.label, concept.notation):
                main[alias.casefold()].add(id_)
            for alias in concept.labels.values():
                other[alias.casefold()].add(id_)
            numbers[_as_number(id_)].add(id_)
        for id_, (_, cells) in zip(self._row_ids, self._table.rows, strict=False):
            for at in self._own.codes():
                other[value(cells[at]).casefold()].add(id_)
        return [{key: ids for key, ids in each.items() if key} for each in found]


def _as_number(text: str) -> str:
    number = _NUMBER.fullmatch(text)
    return number[1].lstrip("0") if number else ""
