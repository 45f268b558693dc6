"""Writes CSV and XLSX for people."""

import csv
import io
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from tagger.domain.catalogues.abridging import shortened
from tagger.domain.documents import NOT_IN_XML
from tagger.errors import TooLargeError
from tagger.formats.catalogues.own_tables import IDS, NAMES, REVIEWED, STATUS, TAGGED_BY
from tagger.formats.exports.contents import ExportContents, ExportItem
from tagger.formats.tables.sheets import guarded, guarded_within, unguarded
from tagger.formats.taxonomies.cells import cell_of_list

MAX_ROWS = 1_048_576  # Excel's limit
CELL_CHARACTERS = 32_000  # of Excel's 32,767, which leaves room for guards
FILE_OPENING_CHARACTERS = 1000
PACKING_LEVEL = 3  # twice as quick as the usual 6, for a tenth more bytes
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x0041_ as a letter
_TAGS = {NAMES: 40, "paths": 60, "notations": 14, IDS: 24}  # the columns, with their widths
# No import knows these headings, so automatic tags never come back as reviews.
_AUTOMATIC = {f"automatic {heading}": width for heading, width in _TAGS.items()}
_REST = {STATUS: 13, TAGGED_BY: 16, "tagged at (UTC)": 19, "language": 11, "file": 24, "text": 60}


def csv_line(cells: list[str], *, quote_all: bool = False) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerow(cells)
    return text.getvalue().encode()


def write_csv(contents: ExportContents) -> Iterator[bytes]:
    # Without the byte-order mark, Excel does not take it for UTF-8.
    yield "\ufeff".encode() + csv_line(list(columns := _columns(contents)))
    for row in _rows(contents, columns):
        yield csv_line([guarded_within(guarded(cell)) for cell in row], quote_all=True)


def write_xlsx(contents: ExportContents) -> Iterator[bytes]:
    """Writes a workbook. The rows wait on disk, since it is packed only once it is whole."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    if contents.count >= MAX_ROWS:
        raise TooLargeError(f"A sheet has {MAX_ROWS:,} rows. Export a selection, or CSV.")
    book, columns = Workbook(write_only=True), _columns(contents)
    sheet = book.create_sheet("Documents")
    for number, width in enumerate(columns.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.freeze_panes = "A2"
    codes = [heading.endswith(("id", "ids", "notations")) for heading in columns]

    def cell(text: str, is_code: bool) -> Any:
        text = _LIKE_AN_ESCAPE.sub("_x005F_", text)
        if not (is_code or guarded(text) != text or text.startswith("#")):
            return text or None
        made = WriteOnlyCell(sheet, guarded(text) if text.startswith("'") else text)
        made.data_type, made.number_format = "s", "@"  # it stays text when it is edited
        return made

    header = [WriteOnlyCell(sheet, heading) for heading in columns]
    for each in header:
        each.font = Font(bold=True)
    with tempfile.TemporaryFile() as file:
        try:
            sheet.append(header)
            for row in _rows(contents, columns):
                sheet.append(list(map(cell, row, codes, strict=True)))
                yield b""
            sheet.auto_filter.ref = (
                f"A1:{get_column_letter(len(columns))}{contents.notes.written + 1}"
            )
        finally:
            archive = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=PACKING_LEVEL)
            ExcelWriter(book, archive).save()  # which alone removes the waiting rows
        file.seek(0)
        yield from iter(partial(file.read, 2**16), b"")


def _columns(contents: ExportContents) -> dict[str, int]:
    columns = {"id": 18, "title": 50} | _TAGS | (_AUTOMATIC if contents.automatic else {}) | _REST
    coded = any(each.notation for each in contents.taxonomy.everything.values())
    return {name: width for name, width in columns.items() if coded or "notations" not in name}


def _rows(contents: ExportContents, columns: dict[str, int]) -> Iterator[list[str]]:
    for item in contents.items():
        cells, id_ = _cells(contents, item), item.record.id
        ids = unguarded(cell_of_list(item.tags))
        if len(ids) > CELL_CHARACTERS:
            contents.notes.add(
                "Left out, as their tags do not fit a cell. Export them as jsonl.", id_
            )
            continue
        row = {name: " ".join(text.split()) for name, text in cells.items()}
        for name in [name for name, text in row.items() if len(text) > CELL_CHARACTERS // 2]:
            whole, row[name] = row[name], _fitted(row[name], CELL_CHARACTERS)
            if row[name] != whole:
                contents.notes.add(f"Cells were shortened to {CELL_CHARACTERS:,} characters.", id_)
        row |= {"id": id_, f"automatic {IDS}" if item.is_automatic else IDS: ids}
        contents.notes.written += 1
        yield [NOT_IN_XML.sub(" ", row.get(name, "")) for name in columns]


def _fitted(text: str, characters: int) -> str:
    """Shortens a text to a number of characters, which Excel counts in UTF-16."""
    return shortened(text, 2 * characters, "utf-16-le")


def _cells(contents: ExportContents, item: ExportItem) -> dict[str, str]:
    record, assignment = item.record, item.assignment
    body = (
        _fitted(record.text.body, FILE_OPENING_CHARACTERS) if item.file_name else record.text.body
    )
    cells = {"title": record.text.title, "language": record.language, "file": item.file_name}
    cells |= {"text": body, STATUS: "not reviewed"}
    if assignment:
        prefix = "automatic " * assignment.automatic
        for heading, shown in (
            (NAMES, contents.label),
            ("paths", contents.path),
            ("notations", contents.code),
        ):
            cells[prefix + heading] = " | ".join(map(shown, item.tags))
        cells[STATUS] = "automatic" if assignment.automatic else REVIEWED
        cells[TAGGED_BY] = assignment.author
        cells["tagged at (UTC)"] = f"{assignment.time:%Y-%m-%d %H:%M:%S}"
    return cells
