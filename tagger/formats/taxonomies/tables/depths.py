"""Reads rows that give their level as a number."""

import re
from dataclasses import replace

from tagger.errors import InputError
from tagger.formats.tables.sheets import Table
from tagger.formats.taxonomies.draft import Draft, shown_language
from tagger.formats.taxonomies.outline import Outline, Repeats
from tagger.formats.taxonomies.tables.columns import Columns

_DEPTH = re.compile(r"(?:level|tier|l)? ?(\d{1,3})(?:[.,]0+)?(?:E\+0+)?", re.IGNORECASE)


def numbers(table: Table, own: Columns) -> list[int] | None:
    """Lists each row's depth from 0, whether the file counts 0, 1, 2 or 2, 4, 6.

    A table that gives no depths has None.
    """
    if "depth" not in own.single:
        return _indents(table, own)
    found = [_DEPTH.fullmatch(own.cell("depth", cells)) for _, cells in table.rows]
    given = [int(each[1]) for each in found if each]
    if 2 * len(given) <= len(found):
        return None
    if None in found:
        place = table.place(table.rows[found.index(None)][0])
        raise InputError(f"{place} has no number as its level.")
    return _ranked(given)


def _indents(table: Table, own: Columns) -> list[int] | None:
    """Lists each row's depth by its indentation, as a workbook can set the names in."""
    column = min(own.labels.values(), default=0)
    given = [table.grid.indents.get((number, column), 0) for number, _ in table.rows]
    return _ranked(given) if given and 5 * given.count(given[0]) <= 4 * len(given) else None


def _ranked(given: list[int]) -> list[int]:
    depths = {number: depth for depth, number in enumerate(sorted(set(given)))}
    return [depths[number] for number in given]


def read(table: Table, own: Columns, depths: list[int], draft: Draft) -> None:
    concepts = [own.concept(cells) for _, cells in table.rows]
    codes = [concept.notation or concept.id for concept in concepts]
    parents = _by_code(codes, depths)
    order = sorted(range(len(depths)), key=depths.__getitem__) if parents else range(len(depths))
    parents = parents or _by_order(table, depths)
    outline = Outline()
    places = {-1: outline.top}
    for at in order:
        concept, where = concepts[at], table.place(table.rows[at][0])
        label = concept.label or concept.labels.get(shown_language(concept.labels))
        if not label:
            raise InputError(f"{where} has no label.")
        places[at] = outline.place(places[parents[at]], label, where, replace(concept, label=label))
    outline.add_to(draft, Repeats.MOSTLY_DIFFER)


def _by_code(codes: list[str], depths: list[int]) -> list[int]:
    """Finds each row's parent row, if each code begins with one on the level above, zeros apart."""
    rows = {(depth, code): at for at, (depth, code) in enumerate(zip(depths, codes, strict=True))}
    if len(set(codes)) < len(codes) or _only_count(codes):
        return []
    stems = {(depth, code.rstrip("0.") or "0"): at for (depth, code), at in rows.items()}
    parents = []
    for depth, code in rows:
        starts = [(depth - 1, code[:end]) for end in range(min(len(code), 40), 0, -1)]
        found = (known[start] for known in (rows, stems) for start in starts if start in known)
        parents.append(next(found, -1))
        if depth and parents[-1] < 0:
            return []
    return parents


def _only_count(codes: list[str]) -> bool:
    """Tells whether the codes are serial numbers. In 1, 2, … 11, the 11 is unrelated to the 1."""
    numbers = [int(code) for code in codes if code.isdecimal() and len(code) < 20]
    return len(numbers) == len(codes) and max(numbers) - min(numbers) < len(numbers)


def _by_order(table: Table, depths: list[int]) -> list[int]:
    if depths == sorted(depths) and 2 < depths.count(0) < depths.count(1):
        raise InputError(
            "Its rows are sorted by level, so they do not show each concept's parent. "
            "Put each concept below its parent, or add a parent column."
        )
    parents, above = [], [-1]
    for at, depth in enumerate(depths):
        if depth >= len(above):
            raise InputError(f"{table.place(table.rows[at][0])} skips a level.")
        parents.append(above[depth])
        above[depth + 1 :] = [at]
    return parents
