"""Reads MARC records, binary and as XML."""

import io
import re
from contextlib import suppress
from typing import Any
from xml.sax import SAXParseException

import pymarc

from tagger.domain.catalogues.contents import Catalogue, CatalogueFormat, Roles
from tagger.domain.documents import Record
from tagger.domain.progress import Progress
from tagger.errors import InputError, TooLargeError
from tagger.formats.catalogues.gathering import REPORT_EVERY, gather
from tagger.formats.catalogues.marc_fields import MarcFields
from tagger.markup import refuse_external_entities, xml_text
from tagger.settings import MAX_XML_DEPTH

END_OF_RECORD = b"\x1d"
_ACCENT = re.compile(rb"[\xe0-\xfe]")
# MARC-8 leaves these bytes unused, and puts an accent before its letter.
_NOT_MARC_8 = re.compile(rb"[\xc9-\xdf\xfc\xfd\xff]|[\xe0-\xfe][ -@\x1d-\x1f]")
# How MARC-8 carries a character that it lacks.
_REFERENCE = re.compile(r"&#x(0?[0-9a-f]{4,5}|10[0-9a-f]{4});", re.IGNORECASE)


def read_binary(name: str, content: bytes, roles: Roles, progress: Progress) -> Catalogue:
    # By their terminators, so that a wrong length or a stray line break costs no other record.
    chunks = [chunk.lstrip(b"\xef\xbb\xbf\0\x1a \r\n") for chunk in content.split(END_OF_RECORD)]
    chunks = [chunk + END_OF_RECORD for chunk in chunks if chunk]
    _refuse_code_pages(chunks)
    fields, found = MarcFields(roles), Catalogue(CatalogueFormat.MARC)
    gather(found, "Record", enumerate(chunks, 1), lambda c: fields.record(_decoded(c)), progress)
    return fields.described(found)


def _is_utf_8(chunk: bytes) -> bool:
    """Tells whether a record is in UTF-8, by its bytes, as many leaders name the wrong encoding."""
    if chunk.isascii():
        return chunk[9:10] == b"a"
    with suppress(UnicodeDecodeError):
        return bool(chunk.decode())
    return False


def _refuse_code_pages(chunks: list[bytes]) -> None:
    """Refuses records that are neither UTF-8 nor MARC-8.

    Read as MARC-8, Latin-1 would give wrong letters and no error.
    """
    latin = b"".join(chunk for chunk in chunks if b"\x1b" not in chunk and not _is_utf_8(chunk))
    if len(_NOT_MARC_8.findall(latin)) > len(_ACCENT.findall(latin)) / 10:
        raise InputError("Its text is neither UTF-8 nor MARC-8. Export the records as UTF-8.")


def _decoded(chunk: bytes) -> pymarc.Record:
    utf_8 = _is_utf_8(chunk)
    if not utf_8 and chunk[9:10] == b"a" and re.search(rb"[\xc3-\xdf][\x80-\xbf]", chunk):
        raise InputError("it has bytes that are not UTF-8.")
    # The directory counts bytes, so text that was converted without it is cut at wrong places.
    if chunk[:5] != b"%05d" % len(chunk):
        raise InputError("it is cut short, or its length was changed by a text editor.")
    try:
        coded = chunk[:9] + (b"a" if utf_8 else b" ") + chunk[10:]
        record = pymarc.Record(coded, hide_utf8_warnings=True)
    except (pymarc.PymarcException, ValueError, LookupError, TypeError) as error:
        raise InputError(f"it is damaged ({error}).") from None
    if not utf_8 and b"&#" in chunk:
        for field in record.fields:
            field.subfields = [s._replace(value=_dereferenced(s.value)) for s in field.subfields]
    record.leader.coding_scheme = "a"
    return record


def _dereferenced(text: str) -> str:
    return _REFERENCE.sub(lambda found: chr(int(found[1], 16)), text)


class _Handler(pymarc.XmlHandler):
    """Collects the records of a MARCXML stream.

    It passes over the wrappers of OAI-PMH and SRU, which have `record` elements too.
    """

    def __init__(self, fields: MarcFields, progress: Progress) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._fields, self._progress, self._depth = fields, progress, 0
        self.read: list[Record | InputError] = []

    def startElementNS(self, name: Any, qname: Any, attrs: Any) -> None:
        self._depth += 1
        if self._depth > MAX_XML_DEPTH:
            raise TooLargeError(f"Its XML is nested more than {MAX_XML_DEPTH} deep.")
        try:
            super().startElementNS(name, qname, attrs)  # type: ignore[no-untyped-call]
        except KeyError:
            raise InputError(
                f"Record {len(self.read) + 1:,} has a {name[1]} without its tag or code."
            ) from None

    def endElementNS(self, name: Any, qname: Any) -> None:
        self._depth -= 1
        with suppress(pymarc.RecordLeaderInvalid):  # editors trim its spaces
            super().endElementNS(name, qname)  # type: ignore[no-untyped-call]

    def process_record(self, record: pymarc.Record) -> None:
        if record.fields:
            try:
                self.read.append(self._fields.record(record))
            except InputError as error:
                self.read.append(error)
            if len(self.read) % REPORT_EVERY == 0:
                self._progress("Reading records", 0, 0)


def read_xml(name: str, content: bytes, roles: Roles, progress: Progress) -> Catalogue:
    """Reads MARCXML as a stream, since a tree would take ten times the file's size."""
    refuse_external_entities(text := xml_text(content))
    handler = _Handler(fields := MarcFields(roles), progress)
    try:
        pymarc.parse_xml(io.BytesIO(text.encode()), handler)  # type: ignore[no-untyped-call]
    except SAXParseException as error:
        where = f"line {error.getLineNumber()}"
        raise InputError(f"It is not valid XML: {error.getMessage()}, {where}.") from None
    found = Catalogue(CatalogueFormat.MARCXML)
    return fields.described(gather(found, "Record", enumerate(handler.read, 1), _raised, progress))


def _raised(outcome: Record | InputError) -> Record:
    if isinstance(outcome, InputError):
        raise outcome
    return outcome
