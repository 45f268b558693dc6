"""Writes MARC records, binary and as XML."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import pymarc
from pymarc.marcxml import MARC_XML_NS

from tagger.domain.documents import NOT_IN_XML
from tagger.formats.exports.contents import ExportContents
from tagger.formats.exports.marc_stubs import LEADER, stub
from tagger.formats.exports.marc_subjects import SubjectFields

MAX_FIELD_BYTES, MAX_RECORD_BYTES = 9_999, 99_999
_NOT_IN_BINARY = re.compile("[\x1d-\x1f\ud800-\udfff]")
_SOUND_LEADER = re.compile("[ -~]{6}[a-z][ -~]{17}")
_quoted = lru_cache(maxsize=4096)(quoteattr)


def write_binary(contents: ExportContents) -> Iterator[bytes]:
    for id_, record in _records(contents, _NOT_IN_BINARY):
        written = record.as_marc()
        if not all(map(_fits_directory, record.fields)):
            problem = "Left out, as binary MARC cannot hold their tags or subfield codes."
        elif len(written) > MAX_FIELD_BYTES and not _is_within_limits(record, written):
            problem = "Left out, as binary MARC holds 9,999 bytes a field and 99,999 a record."
        else:
            contents.notes.written += 1
            yield written
            continue
        contents.notes.add(f"{problem} Export these as MARCXML.", id_)


def write_xml(contents: ExportContents) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<collection xmlns="{MARC_XML_NS}">\n'.encode()
    for _, record in _records(contents, NOT_IN_XML):
        fields = "".join(map(_as_xml, record.fields))
        text = f"<record><leader>{escape(str(record.leader))}</leader>{fields}</record>"
        contents.notes.written += 1
        # A parser would read a bare carriage return as a line feed.
        yield NOT_IN_XML.sub(" ", text.replace("\r", "&#13;")).encode() + b"\n"
    yield b"</collection>\n"


def _as_xml(field: pymarc.Field) -> str:
    """Writes a field as MARCXML, several times as quickly as by building and serialising a tree."""
    tag = _quoted(field.tag)
    if field.control_field:
        return f"<controlfield tag={tag}>{escape(field.data or '')}</controlfield>"
    indicators = f"ind1={_quoted(field.indicator1)} ind2={_quoted(field.indicator2)}"
    subfields = "".join(
        f"<subfield code={_quoted(code)}>{escape(text)}</subfield>"
        for code, text in field.subfields
    )
    return f"<datafield {indicators} tag={tag}>{subfields}</datafield>"


def _records(
    contents: ExportContents, forbidden: re.Pattern[str]
) -> Iterator[tuple[str, pymarc.Record]]:
    subjects = SubjectFields(contents)
    for item in contents.items():
        source = item.record.source
        record = _restored(source.content) if source else stub(contents, item)
        subjects.update(record, item)
        if sum(_replace(forbidden, field) for field in record.fields):
            message = "Control characters that this format forbids were replaced by spaces."
            contents.notes.add(message, item.record.id)
        yield item.record.id, record


def _restored(stored: Any) -> pymarc.Record:
    leader = stored["leader"] if _SOUND_LEADER.fullmatch(stored["leader"]) else LEADER
    record = pymarc.Record()
    # All but these positions, which describe the file's own structure, stay.
    record.leader = pymarc.Leader(f"{leader[:9]}a22{leader[12:20]}450{leader[23]}")
    for entry in stored["fields"]:
        ((tag, content),) = entry.items()
        field = pymarc.Field(tag)
        field.control_field = not isinstance(content, dict)  # also Aleph's FMT and the like
        if field.control_field:
            field.data = content or ""
        else:
            field.indicators = pymarc.Indicators(content["ind1"] or " ", content["ind2"] or " ")
            pairs = (pair for each in content["subfields"] for pair in each.items())
            field.subfields = [pymarc.Subfield(*pair) for pair in pairs]
        record.fields.append(field)
    return record


def _replace(forbidden: re.Pattern[str], field: pymarc.Field) -> bool:
    if not forbidden.search(field.data or "".join(each.value for each in field.subfields)):
        return False
    field.data = field.data and forbidden.sub(" ", field.data)
    field.subfields = [
        each._replace(value=forbidden.sub(" ", each.value)) for each in field.subfields
    ]
    return True


def _fits_directory(field: pymarc.Field) -> bool:
    signs = [*(field.indicators or ()), *(each.code for each in field.subfields)]
    joined = field.tag + "".join(signs)
    return len(field.tag) == 3 and len(joined) == 3 + len(signs) and joined.isascii()


def _is_within_limits(record: pymarc.Record, written: bytes) -> bool:
    longest = max(len(field.as_marc("utf-8")) for field in record.fields)
    return len(written) <= MAX_RECORD_BYTES and longest <= MAX_FIELD_BYTES
