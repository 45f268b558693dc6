"""Finds the lines of a list that name concepts, and refuses a text that is no such list."""

import io
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice
from statistics import median

from tagger.errors import InputError
from tagger.formats.tables.sheets import Table
from tagger.formats.taxonomies.cells import one_line
from tagger.formats.taxonomies.draft import Draft
from tagger.formats.taxonomies.headings import meanings
from tagger.formats.taxonomies.tables.paths import split_path

NumberedLine = tuple[int, str]  # its number, and its text with the indentation

_TITLE_LINES = 5
_WORDS_IN_A_NAME = 9  # a median above this is prose
_INDENT = re.compile(r'[,;|]*+(?:"(?=\s))?(\s*)')
# What a file is if more than that share of its lines match.
_OTHER_TEXTS = {
    "running text": (r"[.!?。]$", 0.5),
    "markup or a program": (r'</\w+>|/>|[=\\]|":|[;{]$|^\w+: |^%|endobj', 0.3),
    "a printed thesaurus, with BT and NT": (r"^(BT|NT|RT|UF|SN|USE)\d?\b", 0.2),
    "codes without names": (r"^[\d.\s-]+$", 0.8),
}


def listed_lines(table: Table, text: str | None, *, one_cell_each: bool) -> list[NumberedLine]:
    """Returns a list's lines with their numbers and indentation, without blanks and comments.

    A spreadsheet sets a line in by empty cells too, and puts some in quotation marks.
    """
    grid, typed = table.grid, dict(enumerate(io.StringIO(text or "", newline=None), 1))
    if text is None or one_cell_each:
        saved, typed = typed, {}
        for number, cells in grid.rows:
            start = next(at for at, cell in enumerate(cells) if cell)
            indent = " " * grid.indents.get((number, start), 0)
            if text is not None and (found := _INDENT.match(saved[number])):
                indent = found[1]
            empty_cells = "" if "\t" in indent else "\t" * start
            typed[number] = empty_cells + indent + "\t".join(map(one_line, cells[start:]))
    lines = [
        (number, unicodedata.normalize("NFC", line.rstrip()))
        for number, line in typed.items()
        if one_line(line)
    ]
    return (
        lines if _has_headings(lines) else [e for e in lines if not e[1].startswith("# ")] or lines
    )


def _has_headings(lines: list[NumberedLine]) -> bool:
    """Tells whether the lines that begin with # are Markdown headings.

    A # at the top begins a comment. Further down a list, it begins a heading.
    """
    hashed = [at for at, (_, line) in enumerate(lines) if line.startswith("#")]
    bulleted = any(line.lstrip().startswith(("- ", "* ")) for _, line in lines)
    second_level = any(lines[at][1].startswith("## ") for at in hashed)
    return second_level or (bulleted and hashed != list(range(len(hashed))))


def without_title(
    lines: list[NumberedLine], table: Table, draft: Draft, separator: str = ""
) -> list[NumberedLine]:
    """Leaves out a one-word header, and lines above the only gap that lead to nothing below."""
    gaps = [at for at in range(1, len(lines)) if lines[at][0] > lines[at - 1][0] + 1]
    start = gaps[0] if len(gaps) == 1 and gaps[0] <= min(_TITLE_LINES, len(lines) / 3) else 0
    for at, (_, line) in enumerate(lines[: _TITLE_LINES if separator else start + 1]):
        if any(each.role in ("label", "path") and not each.language for each in meanings(line)):
            start = max(start, at + 1)
    title, body = lines[:start], lines[start:]
    roots = {name for _, line in body if title for name in split_path(line, separator)[:1]}
    leads_on = any(line in roots or separator in line for _, line in title if separator)
    indents = {len(line) - len(line.lstrip("\t #-*")) for _, line in lines[: start + 1]}
    if not body or leads_on or len(indents) > 1:
        return lines
    draft.warnings += [f"{table.place(n)} was taken for a title: {line!r}." for n, line in title]
    return body


def refuse_other_text(lines: Iterable[str]) -> None:
    """Refuses lines that read as prose, markup, a printed thesaurus or codes without names."""
    names = [line.strip() for line in islice(lines, 2000)]
    kinds = [
        kind
        for kind, (pattern, share) in _OTHER_TEXTS.items()
        if sum(bool(re.search(pattern, name)) for name in names) > share * len(names)
    ]
    if names and median(len(name.split()) for name in names) > _WORDS_IN_A_NAME:
        kinds.append("running text")
    if kinds:
        raise InputError(
            f"It reads as {kinds[0]}, and not as one concept in each line. "
            "Import SKOS, or a table whose header names its columns."
        )
