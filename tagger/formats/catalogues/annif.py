"""Reads what is particular to Annif's corpora: a table without a header, and files of subjects."""

import re
from dataclasses import replace

from tagger.domain.catalogues.subjects import Subject
from tagger.domain.documents import storable
from tagger.files import decode_text
from tagger.formats.tables.grids import HEADER_SEARCH_ROWS
from tagger.formats.tables.sheets import Table

_URIS = re.compile(r"(<[^\s<>]++> *+)++")
_BARE_URIS = re.compile(r"(\w++://\S++ *+)++")


def with_header(table: Table) -> Table:
    """Gives a table that is a corpus the headings that it lacks, and any other back unchanged."""
    rows = table.grid.rows
    for position, (_, cells) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        # Below a header of its own, a column of addresses can be anything.
        patterns = [_URIS] if position else [_URIS, _BARE_URIS]
        listing = [any(each.fullmatch(cell) for each in patterns) for cell in cells]
        if any(listing) and not all(listing):
            text = max(range(len(cells)), key=lambda at: 0 if listing[at] else len(cells[at]))
            header = ["subjects" if found else "" for found in listing]
            header[text], width = "text", len(header)
            body = [(number, (row + [""] * width)[:width]) for number, row in rows[position:]]
            overlong = {number for number, row in rows if len(row) > width}
            return replace(table, header=header, rows=body, overlong=overlong)
    return table


def read_subjects(content: bytes) -> tuple[Subject, ...]:
    """Reads a file of subjects, in which a line is a URI and a label, or only one of them."""
    lines = storable(decode_text(content)).splitlines() if content else []
    rows = [[cell.strip(' "') for cell in f"{line}\t".split("\t")] for line in lines]
    return tuple(Subject.of_annif(row[0], row[1]) for row in rows if any(row))
