"""Reads Annif's TSV corpus, and the subject files of its folders."""

import io
import re

from tagger.domain.catalogues import Catalogue, CatalogueFormat, Roles
from tagger.domain.documents import Record, Text, storable
from tagger.domain.progress import Progress
from tagger.domain.subjects import Subject
from tagger.errors import InputError
from tagger.files import decode_text
from tagger.formats.catalogues.gathering import gather


def _lines(content: bytes) -> list[tuple[int, str]]:
    lines = enumerate(io.StringIO(storable(decode_text(content)), newline=None), 1)
    return [(number, line.rstrip("\n")) for number, line in lines if line.strip()]


def _unquoted(cell: str) -> str:
    """Annif's TSV has no quoting, but a spreadsheet that saves it adds some."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*+)"', cell := cell.strip())
    return quoted[1].replace('""', '"').strip() if quoted else cell


def read_corpus(name: str, content: bytes, roles: Roles, progress: Progress) -> Catalogue:
    return gather(Catalogue(CatalogueFormat.ANNIF), "Line", _lines(content), _record, progress)


def _record(line: str) -> Record:
    text, tab, uris = line.partition("\t")
    if not tab:
        raise InputError("it has no tab between its text and its subjects.")
    subjects = tuple(Subject.of_annif(_unquoted(uri).strip('"'), "") for uri in uris.split())
    return Record("", Text("", _unquoted(text)), subjects=subjects)


def read_subjects(content: bytes) -> tuple[Subject, ...]:
    """A line is a URI and a label, or only one of them."""
    lines = _lines(content) if content else []
    rows = [list(map(_unquoted, line.split("\t"))) for _, line in lines]
    return tuple(Subject.of_annif(row[0], row[1] if row[1:] else "") for row in rows)
