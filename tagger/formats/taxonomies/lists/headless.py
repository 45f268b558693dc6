"""Reads what has no header row: Annif's TSV, outlines, paths and plain lists."""

import re
from dataclasses import replace

from tagger.errors import InputError
from tagger.formats.tables.grids import Row
from tagger.formats.tables.sheets import Table
from tagger.formats.taxonomies.cells import is_code, one_line
from tagger.formats.taxonomies.draft import Draft
from tagger.formats.taxonomies.headings import meanings
from tagger.formats.taxonomies.lists import indented
from tagger.formats.taxonomies.lists.lines import (
    NumberedLine,
    listed_lines,
    refuse_other_text,
    without_title,
)
from tagger.formats.taxonomies.tables import layouts
from tagger.formats.taxonomies.tables.paths import find_separator, split_path

_SUBJECT = re.compile(r"<([^<>\s]+)>(?:\s+(.*))?|(https?://\S+)", re.DOTALL)
_CODED_PATH = re.compile(r"(\S++) [-:] (.+)")  # as in the product taxonomies of Google and others


def read(table: Table, text: str | None, draft: Draft) -> None:
    """Reads a file without a header into the draft. `text` is None for a workbook."""
    rows = [row for row in table.grid.rows if not row[1][0].startswith("#")] or table.grid.rows
    if _read_annif(table, rows, draft):
        return
    several = sum(sum(map(bool, cells)) > 1 for _, cells in rows) / len(rows)
    lines = listed_lines(table, text, one_cell_each=not several)
    tabular = several > 0.9 and 10 * sum(line[0].isspace() for _, line in lines) < len(lines)
    if not tabular and indented.is_outline(lines):
        refuse_other_text(line for _, line in lines)
        indented.read(without_title(lines, table, draft), table.unit, draft)
    elif not _read_columns(table, rows, draft):
        _read_paths(table, [(n, one_line(line)) for n, line in lines], several > 0.5, draft)


def read_coded_staircase(table: Table, draft: Draft) -> bool:
    """Reads a table that is a staircase of codes, and tells whether it was one.

    Each row is a code beside its name, one column further right on each level.
    """
    rows = table.grid.rows
    fitting = [at for at, (_, cells) in enumerate(rows) if _is_coded_pair(cells)]
    if 2 * len(fitting) <= len(rows) or len({len(rows[at][1]) for at in fitting}) < 2:
        return False
    body, notes = rows[fitting[0] : fitting[-1] + 1], rows[fitting[-1] + 1 :]
    if len(body) > len(fitting) or any(sum(map(bool, cells)) > 1 for _, cells in notes):
        return False
    draft.warnings += [f"{table.place(n)} has no code, and was left out." for n, _ in notes]
    lines = [(number, "\t".join(cells)) for number, cells in body]
    indented.read(lines, table.unit, draft)
    return True


def _is_coded_pair(cells: list[str]) -> bool:
    return len(cells) > 1 and not any(cells[:-2]) and is_code(cells[-2]) and not is_code(cells[-1])


def _read_as(header: list[str], rows: list[Row], table: Table, draft: Draft) -> None:
    padded = [(number, cells + [""] * (len(header) - len(cells))) for number, cells in rows]
    layouts.read(replace(table, header=header, rows=padded, overlong=set()), draft)


def _read_annif(table: Table, rows: list[Row], draft: Draft) -> bool:
    found = [_SUBJECT.fullmatch(cells[0]) for _, cells in rows]
    if 2 * sum(map(bool, found)) <= len(rows):
        return False
    subjects: list[Row] = []
    for (number, cells), match in zip(rows, found, strict=True):
        if match:
            if len(cells) > 1 and _SUBJECT.fullmatch(cells[1]):
                raise InputError(layouts.NO_HEADER)
            label = [match[2]] if match[2] else []
            subjects.append((number, [match[1] or match[3], *label, *cells[1:]]))
        elif len(cells) > 1 and not subjects:
            raise InputError(layouts.NO_HEADER)
        elif subjects:
            raise InputError(
                f"{table.place(number)} does not begin with a <URI>, as the others do."
            )
    unnamed = [""] * (max(len(cells) for _, cells in subjects) - 3)
    _read_as(["uri", "label", "notation", *unnamed], subjects, table, draft)
    return True


def _read_columns(table: Table, rows: list[Row], draft: Draft) -> bool:
    """Reads columns whose content shows their roles, and tells whether it could.

    They are ids beside paths, one column a level, or under a header of which only one heading is
    known.
    """
    header = [cell for cell in table.header if cell]
    roles = {each.role for cell in header for each in meanings(cell) if not each.language}
    if len(header) > 1 and "path" in roles:
        layouts.read(table, draft)
        return True
    while rows and len(rows[0][1]) == 1 and len(rows) > 1 and rows[0][1][0] != rows[1][1][0]:
        if rows[0][0] + 1 == rows[1][0] and not is_code(rows[1][1][0]):
            break
        rows = rows[1:]  # a title
    for skipped in range(2):
        body = rows[skipped:]
        pairs = [cells for _, cells in body if len(cells) == 2]
        if not pairs or len(pairs) < len(body):
            continue
        for at in range(2):
            ids, paths = [each[at] for each in pairs], [each[1 - at] for each in pairs]
            if all(map(is_code, ids)) and find_separator(paths):
                _read_as(["path", "id"] if at else ["id", "path"], body, table, draft)
                return True
    coded = all(is_code(cells[0]) and len(cells) > 1 for _, cells in rows)
    listed = {tuple(cells[coded:]) for _, cells in rows}
    below = [path for path in listed if len(path) > 1]
    if not below or 5 * sum(path[:-1] in listed for path in below) < 4 * len(below):
        return False
    if 3 * len(below) < len(listed):
        return False
    levels = [f"level {number}" for number in range(1, max(map(len, below)) + 1)]
    _read_as(["id"] * coded + levels, rows, table, draft)
    return True


def _read_paths(table: Table, lines: list[NumberedLine], has_cells: bool, draft: Draft) -> None:
    """Reads one path a line, or a plain list, which is paths of one step."""
    rows = [(number, [line]) for number, line in lines]
    coded = [(n, list(m.groups())) for n, line in lines if (m := _CODED_PATH.fullmatch(line))]
    if len(coded) == len({cells[0] for _, cells in coded}) == len(lines):
        rows = coded
    separator = find_separator([cells[-1] for _, cells in rows])
    if not separator and (has_cells or len(rows) < 2):
        raise InputError(layouts.NO_HEADER)
    refuse_other_text(name for _, cells in rows for name in split_path(cells[-1], separator)[-1:])
    heading = "path" if separator else "label"
    if rows is coded:
        _read_as(["id", heading], rows, table, draft)
    else:
        body = without_title(lines, table, draft, separator)
        _read_as([heading], rows[len(rows) - len(body) :], table, draft)
