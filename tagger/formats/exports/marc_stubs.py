"""Makes a minimal MARC 21 record for a document that did not come as one."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache

import pymarc

from tagger.domain.catalogues.abridging import CUT, devised_title, shortened
from tagger.domain.documents import NOT_IN_XML
from tagger.formats.exports.contents import ExportContents, ExportItem

LEADER = "00000nam a22000003  4500"  # new, a text, a monograph, in Unicode, abbreviated
TITLE_BYTES, SUMMARY_BYTES = 2000, 9990  # a field holds 9,999
_ARTICLES = {
    "en": "(the|an?) ",
    "de": "(der|die|das|eine?) ",
    "fr": "(les?|la|une?) |l['\u2019]",
    "es": "(el|las?|los|una?) ",
    "it": "(il|l[aeo]|gli|una?) |l['\u2019]",
}


def data_field(tag: str, indicators: str, *subfields: tuple[str, str]) -> pymarc.Field:
    """Makes a data field. Empty subfields are left out, and control characters become spaces."""
    filled = [
        pymarc.Subfield(code, " ".join(NOT_IN_XML.sub(" ", value).split()))
        for code, value in subfields
        if value
    ]
    return pymarc.Field(tag, pymarc.Indicators(*indicators), filled)


def stub(contents: ExportContents, item: ExportItem) -> pymarc.Record:
    record, agency = item.record, contents.preferences.organisation
    entered = item.assignment.time if item.assignment else datetime.now(UTC)
    fixed = f"{entered:%y%m%d}nuuuuuuuuxx {'|' * 17}{_language(record.language)} d"
    fields = [pymarc.Field("001", data=record.id)]
    if agency:
        fields.append(pymarc.Field("003", data=agency))
    fields.append(pymarc.Field("008", data=fixed))
    if agency:
        fields.append(data_field("040", "  ", ("a", agency), ("c", agency)))
    fields.append(_title(item))
    # A file's first page is no summary, but a record's text usually is.
    if item.file_name:
        fields.append(data_field("500", "  ", ("a", f"File: {item.file_name}.")))
    elif summary := shortened(record.text.body, SUMMARY_BYTES):
        fields.append(data_field("520", "  ", ("a", summary)))
        if summary.endswith(CUT) and not record.text.body.rstrip().endswith(CUT):
            contents.notes.add("Texts were shortened to fit field 520.", record.id)
    return pymarc.Record(fields=fields, leader=LEADER)


def _title(item: ExportItem) -> pymarc.Field:
    text = item.record.text
    title = shortened(text.title, TITLE_BYTES) or f"[{devised_title(text.body, item.file_name)}]"
    article = _ARTICLES.get(item.record.language or "en")
    skipped = article and re.match(rf"[\[\"']?({article})[\[\"']?", title, re.IGNORECASE)
    ended = title if title.endswith((".", "?", "!")) else f"{title}."
    return data_field("245", f"0{skipped.end() if skipped else 0}", ("a", ended))


@cache
def _language(code: str) -> str:
    from iso639 import Language, LanguageNotFoundError  # it loads its tables

    with suppress(LanguageNotFoundError):
        return Language.match(code.partition("-")[0]).part2b or "und"
    return "und"
