"""Writes CSV for DSpace's batch metadata editing, whose import replaces each cell that it gets.

So the file has one subject column, each cell starts with the values that the item had there, and
an item whose values there are unknown is left out. Columns that are absent stay untouched.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tagger.domain.catalogues.subjects import Subject
from tagger.formats.catalogues.tables import dspace_subjects, is_dspace_subject
from tagger.formats.exports.contents import ExportContents, ExportItem
from tagger.formats.exports.tables import csv_line
from tagger.formats.tables.sheets import guarded

MOST_ROWS = 1000  # DSpace's advice, and its default limit in newer releases
OWN_SCHEME_SHARE = 0.8  # of a qualified column's values are concepts, if it is this taxonomy's
_PLAIN = re.compile(r"(dc|dcterms)\.subject(\[.*\])?")
_CLASSES = re.compile(r"\.(ddc|lcc|udc)(\[|$)")


def write_csv(contents: ExportContents) -> Iterator[bytes]:
    column = _column(contents)
    yield csv_line(["id", column])
    yield from _lines(contents, column)
    if contents.notes.written > MOST_ROWS:
        contents.notes.add(
            f"DSpace takes about {MOST_ROWS:,} rows at a time, and this file has more. "
            "The format dspace-zip (DSpace, in parts) splits it."
        )


def write_parts(contents: ExportContents) -> Iterator[bytes]:
    """Writes a ZIP file of CSV files, each with no more rows than DSpace takes at a time."""
    lines, pipe = _lines(contents, column := _column(contents)), _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        while part := b"".join(islice(lines, MOST_ROWS)):
            name = f"dspace-{len(archive.filelist) + 1:03}.csv"
            archive.writestr(name, csv_line(["id", column]) + part)
            yield pipe.drained()
    yield pipe.drained()


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, data: Any) -> int:
        self._held += data
        return len(data)

    def drained(self) -> bytes:
        held, self._held = self._held, bytearray()
        return bytes(held)


def _cells(item: ExportItem) -> dict[str, str]:
    return item.record.source.content if item.record.source else {}


def _concepts(contents: ExportContents, column: str, cell: str) -> list[str | None]:
    return list(map(contents.matcher.concept, dspace_subjects(column, cell)))


def _column(contents: ExportContents) -> str:
    """Chooses the subject column to write, unless the preferences name one.

    Of those that the most items came with, it is the one that holds this taxonomy's subjects.
    """
    if chosen := contents.preferences.dspace_field:
        return chosen
    known, values, matched = Counter[str](), Counter[str](), Counter[str]()
    for item in contents.items():
        for column, cell in _cells(item).items():
            found = _concepts(contents, column, cell)
            known[column] += 1
            values[column] += len(found)
            matched[column] += sum(map(bool, found))

    def suits(column: str) -> bool:
        ours = matched[column] >= OWN_SCHEME_SHARE * values[column] > 0
        return bool(_PLAIN.fullmatch(column)) or (ours and is_dspace_subject(column))

    def rank(column: str) -> tuple[int, bool, int, int, bool]:
        in_language = _language(column) == (contents.preferences.label_language or None)
        as_shown = _language(column) in ("", "en")
        return known[column], in_language, matched[column], values[column], as_shown

    return max(filter(suits, known), key=rank, default="dc.subject")


def _language(column: str) -> str:
    return re.split(r"[_\]-]", column.partition("[")[2])[0].lower()


def _lines(contents: ExportContents, column: str) -> Iterator[bytes]:
    for item in contents.items():
        id_, cells = item.record.id, _cells(item)
        if item.record.source is None:
            contents.notes.add("Left out, as they did not come from a DSpace metadata export.", id_)
        elif column not in cells:
            contents.notes.add(
                f"Left out, as their file had no column {column}, whose values a row would "
                "replace. Add an export from DSpace that has this column, or add the column "
                "empty if the items have no such subjects.",
                id_,
            )
        elif not (tags := contents.live_tags(item)):
            contents.notes.add("Left out, as they have no tags.", id_)
        else:
            contents.notes.written += 1
            yield csv_line([id_, _merged(contents, item, tags, column, cells)])


def _merged(
    contents: ExportContents, item: ExportItem, tags: list[str], column: str, cells: dict[str, str]
) -> str:
    id_, old = item.record.id, cells[column]
    had = {concept for name, cell in cells.items() for concept in _concepts(contents, name, cell)}
    texts = {subject.text for subject in dspace_subjects(column, old)}
    values = (_value(contents, id_, tag, column) for tag in tags if tag not in had)
    new = [value for value in dict.fromkeys(values) if value not in texts]
    if new and item.is_automatic:
        contents.notes.add(
            "DSpace cannot mark automatic tags as machine-made. If you add these items from "
            "DSpace again, their tags count as reviews.",
            id_,
        )
    if new and any("::" in text for text in texts):
        contents.notes.add(
            "Older DSpace releases cut an existing value at '::'. Read its preview.", id_
        )
    cell = "||".join(filter(None, [old, *new]))
    if guarded(cell) != cell:
        contents.notes.add("Cells begin like formulas. Do not open the file in a spreadsheet.", id_)
    return cell


def _value(contents: ExportContents, document: str, id_: str, column: str) -> str:
    if _CLASSES.search(column):
        value = contents.code(id_)
    elif contents.matcher.concept(Subject(value := contents.label(id_, _language(column)))) != id_:
        value = contents.path(id_, _language(column))  # the name alone fits several concepts
    safe = re.sub(r"([|:])\1+", r"\1", value).strip("| ")
    if safe != value:
        contents.notes.add("In labels, DSpace's separators || and :: became | and :.", document)
    return safe
