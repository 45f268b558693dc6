"""Reads what has no header row: Annif's TSV, outlines, paths and plain lists."""

import io
import re
import unicodedata
from dataclasses import replace
from statistics import median

from tagger.errors import InputError
from tagger.formats.grids import Row
from tagger.formats.sheets import Table
from tagger.formats.vocabularies import indented, tables
from tagger.formats.vocabularies.cells import is_code, one_line
from tagger.formats.vocabularies.draft import Draft
from tagger.formats.vocabularies.headings import meanings
from tagger.formats.vocabularies.paths import find_separator, split_path

Line = tuple[int, str]

_SUBJECT = re.compile(r"<([^<>\s]+)>(?:\s+(.*))?|(https?://\S+)", re.DOTALL)
_NUMBERED_PATH = re.compile(r"(\d+) - (.+)")  # as in Google's product taxonomy
_TITLE_LINES = 5
_WORDS_IN_A_NAME = 9  # a median above this is prose


def read(table: Table, text: str | None, draft: Draft) -> None:
    """`text` is the file's, unless it is a workbook."""
    rows = [row for row in table.grid.rows if not row[1][0].startswith("#")]
    if not rows:
        rows = table.grid.rows
    if _read_annif(table, rows, draft):
        return
    lone = all(sum(map(bool, cells)) == 1 for _, cells in rows)
    lines = _lines(table, text, lone)
    if (lone or text is not None) and indented.is_outline(lines):
        _refuse_prose(lines)
        indented.read(_without_title(lines, table, draft), _unit(table), draft)
    elif not _read_columns(table, rows, draft):
        paths = [(number, one_line(line)) for number, line in lines]
        separator = find_separator([path for _, path in paths])
        regular = 2 * sum(len(cells) > 1 for _, cells in rows) > len(rows)
        if not separator and (regular or len(paths) < 2):
            raise InputError(tables.NO_HEADER)
        _refuse_prose([(number, split_path(path, separator)[-1]) for number, path in paths])
        _read_paths(table, _without_title(paths, table, draft, separator), draft)


def read_coded_staircase(table: Table, draft: Draft) -> bool:
    """Each row is a code beside its name, one column further right on each level."""
    rows = table.grid.rows
    fitting = [at for at, (_, cells) in enumerate(rows) if _is_coded_pair(cells)]
    if 2 * len(fitting) <= len(rows) or len({len(rows[at][1]) for at in fitting}) < 2:
        return False
    body, notes = rows[fitting[0] : fitting[-1] + 1], rows[fitting[-1] + 1 :]
    if len(body) > len(fitting) or any(sum(map(bool, cells)) > 1 for _, cells in notes):
        return False
    draft.warnings += [f"{table.place(n)} has no code, and was left out." for n, _ in notes]
    lines = [(number, "\t".join(cells)) for number, cells in body]
    indented.read(lines, _unit(table), draft)
    return True


def _is_coded_pair(cells: list[str]) -> bool:
    return len(cells) > 1 and not any(cells[:-2]) and is_code(cells[-2]) and not is_code(cells[-1])


def _unit(table: Table) -> str:
    return table.place(0).split()[0]


def _read_as(header: list[str], rows: list[Row], table: Table, draft: Draft) -> None:
    padded = [(number, (cells + [""] * len(header))[: len(header)]) for number, cells in rows]
    overlong = {number for number, cells in rows if len(cells) > len(header)}
    tables.read(replace(table, header=header, rows=padded, overlong=overlong), draft)


def _read_annif(table: Table, rows: list[Row], draft: Draft) -> bool:
    found = [_SUBJECT.fullmatch(cells[0]) for _, cells in rows]
    if 2 * sum(map(bool, found)) <= len(rows):
        return False
    subjects: list[Row] = []
    for (number, cells), match in zip(rows, found, strict=True):
        if match:
            if len(cells) > 1 and _SUBJECT.fullmatch(cells[1]):
                raise InputError(tables.NO_HEADER)
            label = [match[2]] if match[2] else []
            subjects.append((number, [match[1] or match[3], *label, *cells[1:]]))
        elif subjects:
            raise InputError(
                f"{table.place(number)} does not begin with a <URI>, as the others do."
            )
    _read_as(["uri", "label", "notation"], subjects, table, draft)
    return True


def _lines(table: Table, text: str | None, lone: bool) -> list[Line]:
    """A spreadsheet sets a line in by empty cells, and puts some in quotation marks."""
    rows = table.grid.rows
    raw = list(enumerate(io.StringIO(text or "", newline=None), 1))
    if text is None or (lone and any(line.startswith((",", ";", '"', "sep=")) for _, line in raw)):
        raw = [(number, "\t".join(map(one_line, cells))) for number, cells in rows]
    elif lone:
        kept = {number: cells[-1] for number, cells in rows}
        raw = [(n, line[: line.find(kept[n][0])] + kept[n]) for n, line in raw if n in kept]
    lines = [(n, unicodedata.normalize("NFC", line.rstrip())) for n, line in raw if one_line(line)]
    # A # at the top begins a comment. Further down, it begins a Markdown heading.
    hashed = [at for at, (_, line) in enumerate(lines) if line.startswith("#")]
    bulleted = any(line.lstrip().startswith(("- ", "* ")) for _, line in lines)
    headings = any(lines[at][1].startswith("## ") for at in hashed) or (
        bulleted and hashed != list(range(len(hashed)))
    )
    return [each for each in lines if headings or not each[1].startswith(("# ", "#\t"))] or lines


def _without_title(
    lines: list[Line], table: Table, draft: Draft, separator: str = ""
) -> list[Line]:
    """Leaves out a one-word header, and lines above the only gap that lead to nothing below."""
    gaps = [at for at in range(1, len(lines)) if lines[at][0] > lines[at - 1][0] + 1]
    start = gaps[0] if len(gaps) == 1 and gaps[0] <= min(_TITLE_LINES, len(lines) / 3) else 0
    for at, (_, line) in enumerate(lines[: _TITLE_LINES if separator else start + 1]):
        if any(each.role in ("label", "path") and not each.language for each in meanings(line)):
            start = max(start, at + 1)
    title, body = lines[:start], lines[start:]
    roots = {split_path(line, separator)[0] for _, line in body}
    leads_on = any(line in roots or separator in line for _, line in title if separator)
    indents = {len(line) - len(line.lstrip("\t #-*")) for _, line in lines[: start + 1]}
    if not body or leads_on or len(indents) > 1:
        return lines
    draft.warnings += [f"{table.place(n)} was taken for a title: {line!r}." for n, line in title]
    return body


def _refuse_prose(lines: list[Line]) -> None:
    names = [line.strip() for _, line in lines]
    sentences = sum(name.endswith((".", "!", "?", "。")) for name in names)
    if median(len(name.split()) for name in names) > _WORDS_IN_A_NAME or 2 * sentences > len(names):
        raise InputError("It reads as running text. A taxonomy has one concept in each line.")


def _read_columns(table: Table, rows: list[Row], draft: Draft) -> bool:
    """Ids beside paths, one column a level, or a header of which only one heading is known."""
    header = [cell for cell in table.header if cell]
    roles = {each.role for cell in header for each in meanings(cell) if not each.language}
    if len(header) > 1 and "path" in roles:
        tables.read(table, draft)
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
    levels = [f"level {number}" for number in range(1, min(99, max(map(len, below))) + 1)]
    _read_as(["id"] * coded + levels, rows, table, draft)
    return True


def _read_paths(table: Table, lines: list[Line], draft: Draft) -> None:
    numbered = [found for _, line in lines if (found := _NUMBERED_PATH.fullmatch(line))]
    if len(numbered) == len(lines):
        rows = [(n, list(found.groups())) for (n, _), found in zip(lines, numbered, strict=True)]
        _read_as(["id", "label"], rows, table, draft)
    else:
        _read_as(["label"], [(number, [line]) for number, line in lines], table, draft)
