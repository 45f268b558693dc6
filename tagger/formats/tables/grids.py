"""Splits CSV and TSV into rows of cells, before any is taken for a header."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from tagger.errors import InputError
from tagger.settings import MAX_FILE_BYTES

HEADER_SEARCH_ROWS = 50
SEPARATORS = "\t;,|"
_LONGEST_HEADER = 100_000
_DECLARED = re.compile(r'"?sep=(.)"?[\t;,]*\s*', re.IGNORECASE)

Row = tuple[int, list[str]]  # the number of the line or row, and its cells


@dataclass(frozen=True)
class Grid:
    """The rows of a text or a sheet, before any is taken for a header."""

    rows: list[Row]  # none is empty, or ends in an empty cell
    sheet: str = ""  # its name, in a workbook
    dates: set[tuple[int, int]] = field(default_factory=set)  # by row number and column
    indents: dict[tuple[int, int], int] = field(default_factory=dict)  # in a workbook, as spaces
    columns: int = 0  # that a text's header leaves room for, with a heading or without


def tidy_cells(cells: Iterable[str]) -> list[str]:
    tidy = [unicodedata.normalize("NFC", cell).strip() for cell in cells]
    while tidy and not tidy[-1]:
        tidy.pop()
    return tidy


def text_grid(text: str, known: Callable[[list[str]], int], *, maybe_a_list: bool) -> Grid:
    """Splits a text into rows, at the separator that its header or its shape shows.

    `known` counts the headings among a row's cells. With `maybe_a_list`, a text without a header
    may hold stray quotation marks.
    """
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = io.StringIO(text.rstrip("\x1a"), newline=None).readlines()
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    if declared:
        lines[0] = "\n"
    filled = (at for at, line in enumerate(lines) if line.strip(f" \n{SEPARATORS}"))
    head = {at: lines[at][:_LONGEST_HEADER] for at in islice(filled, HEADER_SEARCH_ROWS)}
    candidates = declared[1] if declared else SEPARATORS
    header = _by_header(head, candidates, known)
    first, separator = header or (0, _by_shape(lines, candidates))
    # Each title line is read by itself, so that a quotation mark in one does no harm.
    titles = [(at + 1, _split(line, separator)) for at, line in head.items() if at < first]
    try:
        body = list(_rows(lines, first, separator))
    except InputError:
        if separator != "\t" and (header or not maybe_a_list):
            raise
        # In plain TSV, or a list, a quotation mark is only a character.
        body = [(at, line.split(separator)) for at, line in enumerate(lines[first:], first + 1)]
    rows = [(at, tidy) for at, cells in titles + body if (tidy := tidy_cells(cells))]
    room = [len(_split(head[first], separator)) if header else 0]
    room.append(max((len(tidy_cells(cells)) for _, cells in titles), default=0))
    # A comma in a name also pushes cells to the right, so there both lines must leave room.
    return Grid(rows, columns=min(room) if separator == "," else max(room))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _by_header(
    head: dict[int, str], candidates: str, known: Callable[[list[str]], int]
) -> tuple[int, str] | None:
    """Finds the header's line and its separator, which cells full of commas cannot disguise."""
    best, found = (0, 0, 0), None
    for at, line in head.items():
        for separator in candidates:
            cells = _split(line, separator)
            rank = (known(tidy_cells(cells)), -at, len(cells))
            if rank[0] and rank > best:
                best, found = rank, (at, separator)
    return found


def _by_shape(lines: list[str], candidates: str) -> str:
    """Chooses the separator that gives the most rows one width.

    If none does, there is one column.
    """
    sample = [line[:_LONGEST_HEADER] for line in lines[:1000] if line.strip()]

    def regular_rows(separator: str) -> tuple[int, int]:
        rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        widths = Counter(map(len, rows))
        single = widths.pop(1, 0)
        # Hardly any text holds a tab, so rows that do need not be of one width.
        regular = widths.total() if separator == "\t" else max(widths.values(), default=0)
        quoted = sum(f'{separator}"' in line or f'"{separator}' in line for line in sample)
        return (regular, quoted) if regular >= single else (0, 0)

    return max(candidates, key=regular_rows)


def _rows(lines: list[str], first: int, separator: str) -> Iterator[Row]:
    rest = islice(lines, first, None)
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    while (start := first + reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            cells = _retyped(lines[start : first + reader.line_num], start + 1, separator)
        if separator == "\t" and any("\n" in cell and "\t" in cell for cell in cells):
            _refuse_swallowed_rows(cells, start + 1)
        yield start + 1, cells


def _retyped(lines: list[str], number: int, separator: str) -> list[str]:
    """Splits a row that strict CSV refuses, if its quotation marks are only slips of typing.

    It may have a space after a closing quotation mark, or a cell such as: "Big" data.
    """
    text, mark = "".join(lines), re.escape(separator)
    if text.count('"') % 2 == 0:
        closed = re.sub(rf'" +(?={mark}|$)', '"', text)
        try:
            return next(
                csv.reader([closed], delimiter=separator, skipinitialspace=True, strict=True)
            )
        except csv.Error:
            if len(lines) == 1 and not re.search(rf'"{mark}|{mark}"[^"]*{mark}', text):
                return text.split(separator)
    raise InputError(f"Line {number}: a quoted cell is not closed. Check its quotation marks.")


def _refuse_swallowed_rows(cells: list[str], number: int) -> None:
    """Refuses a cell that holds whole rows between two stray quotation marks.

    Such rows have a tab in every line.
    """
    for cell in cells:
        _, *later = cell.split("\n")
        # Where both marks are in one column, it holds just as many tabs as those rows have.
        whole = cell.count("\t") == len(later) * (len(cells) - 1) > 0
        if later and all("\t" in line for line in later[: -1 if whole else None] if line):
            raise InputError(f"Line {number}: a quoted cell holds whole rows.")
