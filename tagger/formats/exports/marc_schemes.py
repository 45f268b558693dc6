"""Decides how MARC names a taxonomy's scheme, and which field holds one of its concepts."""

import pymarc

from tagger.domain.exporting import is_classification
from tagger.formats.catalogues.marc_fields import HEADING, UNIMARC, Dialect
from tagger.formats.exports.contents import ExportContents
from tagger.formats.exports.marc_stubs import data_field

_THESAURI = {"lcsh": "0", "lcshac": "1", "mesh": "2", "nal": "3", "cash": "5", "rvm": "6"}
_BY_ADDRESS = {
    "id.loc.gov/authorities/subjects/": "lcsh",
    "id.nlm.nih.gov/mesh/": "mesh",
    "id.worldcat.org/fast/": "fast",
    "d-nb.info/gnd/": "gnd",
    "zbw.eu/stw/": "stw",
    "www.yso.fi/onto/yso/": "yso",
    "eurovoc.europa.eu/": "eurovoc",
    "vocabularies.unesco.org/thesaurus/": "unescot",
    "aims.fao.org/aos/agrovoc/": "agrovoc",
}
# These have fields of their own, in MARC 21 and in UNIMARC, and may not stand in 084.
_SCHEMES = {"ddc": ("082", "04", "676"), "udc": ("080", "  ", "675"), "lcc": ("050", " 4", "680")}


class MarcScheme:
    """A taxonomy as MARC sees it: subject headings or class numbers, under a source code."""

    def __init__(self, contents: ExportContents) -> None:
        self._contents, wanted = contents, contents.preferences
        self._source = wanted.source_code
        classes = self._source.partition("/")[0] in _SCHEMES or is_classification(contents.taxonomy)
        self._as_classes = wanted.marc_field == "084" if wanted.marc_field else classes

    def field(self, id_: str, link: str, added: list[tuple[str, str]]) -> pymarc.Field:
        """Makes a concept's field, with the `added` subfields. Without a link, it is UNIMARC's."""
        uri = self._contents.uri(id_)
        if self._as_classes:
            scheme, _, edition = self._source.partition("/")
            tag, indicators, unimarc_tag = _SCHEMES.get(scheme, ("084", "  ", "686"))
            source = (
                (self._source or "z") if tag == "084" else edition * bool(link and tag != "050")
            )
            text = self._contents.code(id_)
        else:
            source, text = self._source_of(id_) or "local", self._contents.label(id_)
            tag, indicators, unimarc_tag = "650", " " + _THESAURI.get(source, "7"), "606"
            source = "" if link and source in _THESAURI else source
        if not link:
            return data_field(unimarc_tag, "  ", ("3", uri), ("a", text), *added, ("2", source))
        number = uri if uri.startswith("http") else f"(uri){uri}"
        subfields = [("8", link), ("a", text), *added, ("0", number), ("2", source)]
        return data_field(tag, indicators, *subfields)

    def holds(self, field: pymarc.Field, dialect: Dialect, id_: str) -> bool:
        """Tells whether a field that names a concept does so in this taxonomy's scheme.

        A heading is no class number, and a namesake in another scheme is another subject.
        """
        if (dialect.subjects[field.tag] is HEADING) == self._as_classes:
            return False
        if dialect is UNIMARC or self._contents.uri(id_) in field.get_subfields("0", "1"):
            return True
        if self._as_classes:
            implied = (code for code, (tag, *_) in _SCHEMES.items() if tag == field.tag)
        else:
            implied = (code for code, sign in _THESAURI.items() if sign == field.indicator2)
        codes = next(implied, field.get("2") or ""), self._source_of(id_)
        theirs, ours = (code.partition("/")[0].strip(" .").lower() for code in codes)
        return theirs == ours or not (theirs and ours)

    def _source_of(self, id_: str) -> str:
        address = self._contents.uri(id_).partition("://")[2]
        known = (code for start, code in _BY_ADDRESS.items() if address.startswith(start))
        return self._source or next(known, "")
