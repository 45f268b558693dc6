"""Reads a table from CSV, TSV or a workbook, and keeps written cells from running as formulas."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from statistics import median_high

from tagger.archives import is_zip
from tagger.errors import InputError
from tagger.files import decode_text
from tagger.formats.tables.grids import HEADER_SEARCH_ROWS, Grid, Row, text_grid

Known = Callable[[list[str]], int]

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_FORMULA = re.compile(r"'*[=+\-@\uff1d\uff0b\uff0d\uff20\t\r\n\0]")
_AFTER_SEMICOLON = r"""(?='*["=+\-@\uff1d\uff0b\uff0d\uff20])"""
_MONTH = "(Jan|Feb|M[aä]r|Mrz|Apr|Ma[yi]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz])"
# What a spreadsheet saves as text after it has taken a code for something else.
_DAMAGE = {
    "a date": rf"\d\d?(-|\. ){_MONTH}(-\d\d)?|{_MONTH}-\d\d",
    "a rounded number": r"\d([.,]\d+)?E\+\d\d",
    "an error": r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!)",
}
_ANY_DAMAGE = re.compile("|".join(_DAMAGE.values()))


@dataclass(frozen=True)
class Table:
    """A header and the rows below it.

    Cells are in NFC and stripped. Ask for a row's `problem` before using it.
    """

    header: list[str]
    rows: list[Row]  # each as wide as the header
    recognised: bool  # else the header is only the first full row
    grid: Grid  # every row, the header and the title lines too
    overlong: set[int] = field(default_factory=set)  # the rows whose last cells were cut off
    other_sheets: list[str] = field(default_factory=list)  # unread, though they have a header

    @property
    def unit(self) -> str:
        """Says what messages call one of its rows."""
        return "Row" if self.grid.sheet else "Line"

    def place(self, number: int) -> str:
        """Names a row for a message, such as "Line 4"."""
        return f"{self.unit} {number}"

    def problem(self, row: Row, codes: Iterable[int] = ()) -> str:
        """Says why a row cannot be trusted, or "". `codes` are the columns of ids or codes."""
        number, cells = row
        if number in self.overlong:
            return (
                f"{self.place(number)} has more cells than the header. Put a cell that holds the "
                "separator in double quotes, or give its column a heading."
            )
        for column in codes:
            cell = cells[column]
            if harm := "a date" if (number, column) in self.grid.dates else damage(cell):
                return (
                    f"{self.place(number)} has {cell}: a spreadsheet has turned the value into "
                    f"{harm}. Format the column as text, and enter the value again."
                )
        return ""


def read_table(content: bytes, known: Known) -> Table:
    """Reads a table from CSV, TSV or a workbook.

    `known` counts the headings among a row's cells, which finds the sheet and its header.
    """
    if content.startswith(_COMPOUND_FILE):
        raise InputError(
            "It is an old Office file, or a workbook with a password. "
            "Save it as XLSX without a password, or as CSV."
        )
    if not is_zip(content):
        return _table(text_grid(decode_text(content), known, maybe_a_list=False), known, [])
    from tagger.formats.tables.workbooks import workbook_grids

    grids = workbook_grids(content)
    scores = [_best_header(grid, known)[0] for grid in grids]
    best = grids[scores.index(max(scores))] if any(scores) else max(grids, key=_size)
    others = [g.sheet for g, score in zip(grids, scores, strict=True) if score and g is not best]
    return _table(best, known, others)


def text_table(text: str, known: Known) -> Table:
    """Reads a table from a text that, if no header is known, may be a list and no table at all."""
    return _table(text_grid(text, known, maybe_a_list=True), known, [])


def is_workbook(content: bytes) -> bool:
    """Tells whether a file is a workbook, or another Office file, which `read_table` refuses."""
    return is_zip(content) or content.startswith(_COMPOUND_FILE)


def damage(code: str) -> str:
    """Names what a spreadsheet has evidently turned a code into, or returns ""."""
    if not _ANY_DAMAGE.fullmatch(code):
        return ""
    return next(harm for harm, pattern in _DAMAGE.items() if re.fullmatch(pattern, code))


def guarded(cell: str) -> str:
    """Puts an apostrophe before a cell that looks like a formula.

    A spreadsheet then shows the cell, and does not run it.
    """
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Takes off the apostrophe that `guarded` adds."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def guarded_within(cell: str) -> str:
    """Puts an apostrophe after each semicolon that a formula may follow.

    Where Excel separates cells by semicolons, what follows one starts a cell of its own.
    """
    return re.sub(f";{_AFTER_SEMICOLON}", ";'", cell)


def unguarded_within(cell: str) -> str:
    """Takes off the apostrophes that `guarded_within` adds."""
    return re.sub(f";'{_AFTER_SEMICOLON}", ";", cell)


def _size(grid: Grid) -> int:
    return sum(len(cells) for _, cells in grid.rows)


def _best_header(grid: Grid, known: Known) -> tuple[int, int]:
    """Finds the likeliest header, and returns its number of known headings and its position."""
    head = [cells for _, cells in grid.rows[:HEADER_SEARCH_ROWS]]
    scores = list(map(known, head))
    if any(scores):
        return max(scores), scores.index(max(scores))
    filled = [sum(map(bool, cells)) for cells in head]
    return 0, next((at for at, count in enumerate(filled) if count >= median_high(filled)), 0)


def _table(grid: Grid, known: Known, other_sheets: list[str]) -> Table:
    if not grid.rows:
        raise InputError("It is empty.")
    score, position = _best_header(grid, known)
    header = grid.rows[position][1]
    body = [row for row in grid.rows[position + 1 :] if row[1] != header]
    longest = max((len(cells) for _, cells in body), default=0)
    # In a workbook, no separator can have pushed a cell beyond the headings.
    width = max(len(header), longest if grid.sheet else min(longest, grid.columns))

    def fitted(cells: list[str]) -> list[str]:
        return cells[:width] + [""] * (width - len(cells))

    overlong = {number for number, cells in body if len(cells) > width}
    rows = [(number, fitted(cells)) for number, cells in body]
    return Table(fitted(header), rows, bool(score), grid, overlong, other_sheets)
