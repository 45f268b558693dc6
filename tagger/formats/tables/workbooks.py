"""Reads the sheets of an XLSX workbook, with numbers as the spreadsheet shows them."""

import io
import re
import warnings
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from tagger.archives import open_zip, package_format, read_member
from tagger.errors import InputError
from tagger.formats.tables.grids import Grid, tidy_cells

_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/")
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(.)')


def workbook_grids(content: bytes) -> list[Grid]:
    """Reads a workbook's visible sheets. Hidden ones hold lists for menus and the like."""
    archive = open_zip(content)
    kind = package_format(archive)
    if kind != "xlsx" or "xl/workbook.bin" in archive.namelist():
        what = "an OpenDocument workbook" if kind == "ods" else "not an XLSX workbook"
        raise InputError(f"It is {what}. Save the table as XLSX or CSV.")
    with warnings.catch_warnings(action="ignore"):  # of features that it cannot write back
        file = io.BytesIO(_transitional(archive) or content)
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        grids = [_grid(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return grids or [Grid([])]


def _transitional(archive: zipfile.ZipFile) -> bytes:
    """Rewrites a Strict workbook with the usual namespaces. For any other, it returns nothing."""
    if not _STRICT.search(read_member(archive, "_rels/.rels")):
        return b""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            usual = rb"http://schemas.openxmlformats.org/\1/2006/"
            copy.writestr(name, _STRICT.sub(usual, read_member(archive, name)))
    return packed.getvalue()


def _grid(sheet: Any) -> Grid:
    grid = Grid([], sheet.title)
    sheet.reset_dimensions()  # some programs declare too few rows, and others a million
    for number, row in enumerate(sheet.iter_rows(), 1):
        texts = []
        for column, cell in enumerate(row):
            if isinstance(cell.value, date | time | timedelta):
                grid.dates.add((number, column))
            elif isinstance(cell.value, str) and (indent := _indent(cell)) > 1:
                grid.indents[number, column] = indent
            texts.append("" if cell.value is None else _shown(cell))
        if cells := tidy_cells(texts):
            grid.rows.append((number, cells))
    return grid


def _indent(cell: Any) -> int:
    spaces = len(cell.value) - len(cell.value.lstrip(" \xa0"))
    return spaces + (2 * int(cell.alignment.indent) if cell.has_style else 0)


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def _number(value: float, number_format: str) -> str:
    if abs(value) >= _EXACT_BELOW:
        return f"{value:.14E}"
    exact = Decimal(f"{value:.15g}")
    if value < 0 or not (layout := _layout(number_format)):
        return f"{exact:f}"
    before, after = layout
    # Digits that the format hides are kept: they may be all that tells two codes apart.
    places = max(after.count("0"), -int(exact.as_tuple().exponent))
    whole, point, fraction = f"{exact:.{places}f}".partition(".")
    digits, shown = list(whole.zfill(before.count("0"))), []
    slots = sum(part in ("0", "#") for part in before)
    for part in reversed(before):
        if part in ("0", "#"):
            slots -= 1
            taken = -1 if slots else 0  # the first slot takes all that are left
            shown.append("".join(digits[taken:]))
            del digits[taken:]
        else:
            shown.append(part[1:])
    return "".join(reversed(shown)) + point + fraction


@cache
def _layout(number_format: str) -> tuple[list[str], list[str]] | None:
    """Splits a number format into its parts before and after the point.

    A part is a digit slot, or a literal text behind an apostrophe.
    """
    sides: list[list[str]] = [[]]
    for quoted, escaped, sign in _FORMAT_PART.findall(number_format.partition(";")[0]):
        if sign in ("0", "#"):
            sides[-1].append(sign)
        elif sign == ".":
            sides.append([])
        elif sign.isalpha() or sign in ("%", "@", "?"):
            return None
        elif sign != ",":  # a thousands separator is no part of a code
            sides[-1].append(f"'{quoted}{escaped}{sign}")
    before, after, *_ = *sides, []
    return (before, after) if {"0", "#"} & set(before) else None
