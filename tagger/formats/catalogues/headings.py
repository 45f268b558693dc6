"""Tells what a column of a catalogue's table holds, by its heading."""

import re
from collections.abc import Sequence

from tagger.domain.catalogues.contents import Role

_OF = "((record|document|doc|item|bib|article|work) ?)?"
_OR_HOST = "(publication|book) ?"  # beside a plain title, the journal or book that it is in
_DC = "(dc|dcterms) "
_SUBJECT = "(subject|label|tag|concept|topic|descriptor|class|categor(y|ie)|term)s?"
_NTH = r"( ?\d+)?"
# For each role, the first pattern that any filled column fits chooses its columns.
_PATTERNS = {
    Role.ID: [
        f"{_OF}(id|uuid)",
        "001|control number|system number|mms id|biblionumber|ppn",
        f"({_OF}|{_OR_HOST})(id|uuid|identifier|number|no)",
        f"key|eid|pmid|handle|{_DC}identifier uri",
    ],
    Role.TITLE: [
        f"{_OF}title|{_DC}title|main title",
        f"{_OR_HOST}title",
        "titel|titre|t[ií]tulo|titolo",
    ],
    Role.TEXT: [
        "(full ?)?text|body|contents?|abstract( note)?|summary|description|table of contents"
        f"|{_DC}(description ?)?(abstract|tableofcontents)|{_DC}description",
        "zusammenfassung|beschreibung|inhalt|r[ée]sum[ée]|resumen|resumo|texte|texto",
    ],
    Role.LANGUAGE: [f"lang(uage)?( code)?|{_DC}language( iso| rfc3066)?|sprache|langue|idioma"],
    Role.SUBJECTS: [
        f"{_SUBJECT} ?(id|uri|url|code|notation)s?{_NTH}",
        f"({_SUBJECT}|(subject )?headings?|manual tags|classification|ddc|dewey|lcc|udc){_NTH}"
        rf"|{_DC}subject( \w+)?|schlagw(ort|[öo]rter|orte)|sujets?|materias?|assuntos?",
        f"(index )?key ?words?{_NTH}|mots cl[ée]s|palabras clave",
    ],
}
_SUBTITLE = re.compile(f"({_OF}|{_OR_HOST})sub ?title|{_DC}title subtitle|untertitel|sous titre")
_COMPILED = {role: list(map(re.compile, patterns)) for role, patterns in _PATTERNS.items()}


def plain_heading(heading: str) -> str:
    """Strips a heading of case, punctuation, and the language in dc.title[en]."""
    return " ".join(re.sub(r"\[.*?\]|[\W_]", " ", heading[:100].lower()).split())


def usual_columns(role: Role, headings: Sequence[str]) -> list[str]:
    """Picks the headings of the columns that have a role unless the user chooses others."""
    plain = {heading: plain_heading(heading) for heading in headings}
    for pattern in _COMPILED[role]:
        if found := [heading for heading, words in plain.items() if pattern.fullmatch(words)]:
            if role is Role.TITLE:
                found += [heading for heading, words in plain.items() if _SUBTITLE.fullmatch(words)]
            return found[:1] if role is Role.ID else found
    return []


def known_roles(headings: Sequence[str]) -> set[Role]:
    return {role for role in Role if usual_columns(role, headings)}
