"""Tells what the headings of a taxonomy's table mean."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tagger.formats.taxonomies.marks import RETIRED

_CONCEPT = r"((concept|term|subject|class|category|topic|tag|node) ?)?"
_OTHER_CONCEPT = r"(unique|item|entry|record|keyword|descriptor|heading|taxonomy|news ?code) ?"
_NAMED_BY = r"(id|identifier|uri|url|code|notation|label|name|term)?s?"
_NUMBERED = r"( ?\d+)?"
_LANGUAGES = {
    **{"english": "en", "french": "fr", "german": "de", "spanish": "es", "italian": "it"},
    **{"portuguese": "pt", "dutch": "nl", "swedish": "sv", "danish": "da", "finnish": "fi"},
    **{"polish": "pl", "russian": "ru", "arabic": "ar", "chinese": "zh", "japanese": "ja"},
    **{"français": "fr", "deutsch": "de", "español": "es", "dk": "da"},
}
_LANGUAGE = rf"(?P<language>[a-z]{{2,3}}(?: [a-z]{{2,4}})?|{'|'.join(_LANGUAGES)})"
_WELL_KNOWN = rf"(?P<language>({'|'.join({*_LANGUAGES, *_LANGUAGES.values()})})( [a-z]{{2}})?)"
_TRANSLATED = ("label", "synonyms", "note")
_USUAL = {
    "id": _CONCEPT + r"(id|identifier)",
    "uri": _CONCEPT + r"(uri|url|iri)",
    "notation": _CONCEPT + r"(notation|code|no|nr|num|number)",
    "parent": rf"(parents?|broader) ?{_CONCEPT}{_NAMED_BY}{_NUMBERED}",
    "label": rf"(pref ?|preferred ?)?{_CONCEPT}(label|name|term)",
    "synonyms": r"(synonyms?|alt(ernat(iv)?e)? ?(label|name|term)s?|aliases|used for|uf)"
    + _NUMBERED,
    "note": r"(scope ?)?notes?|description|definition",
    "path": rf"(full ?)?{_CONCEPT}(path|hierarchy|breadcrumbs?)|full name",
    "depth": rf"(hierarchy |tree |indent )?{_CONCEPT}(level|depth|tier)( no| number)?|ebene|niveau",
    "status": rf"{_CONCEPT}status",
    "retired": rf"((is|date|owl) ?)?({RETIRED}|retirement|deprecation) ?(date|on|at|since|in)?"
    r"|valid (to|until)",
    "active": r"(is ?)?(active|current|enabled)",
    "successor": r"(is ?)?(replaced|superseded) ?by( id)?|merged into|use( instead)?",
    "muted": r"never suggest",
    "language": r"lang(uage)?",
}
# These count where no usual heading has the role.
_RARER = {
    "id": _OTHER_CONCEPT + r"(id|identifier)|key|identifiant",
    "uri": _OTHER_CONCEPT + r"(uri|url|iri)",
    "notation": rf"({_OTHER_CONCEPT})?(q|news )?code( flat)?|newscode|class ?mark|código",
    "parent": rf"bt|parent {_OTHER_CONCEPT}{_NAMED_BY}|(id|code) parent|(sub ?class|child) ?of"
    r"|parent ?\w*? ?(id|uri|code|key|no|number|slug|label|name|title|heading)"
    r"|oberbegriff|terme générique|padre",
    "label": rf"({_OTHER_CONCEPT})(label|name)|{_CONCEPT}(title|heading|caption)|labels|terms|names"
    r"|(descriptor|keyword|concept|subject|topic|tag)s?|category|categories|display name"
    r"|bezeichnung|benennung|begriff|libellé|nom|terme|nombre|término",
    "note": r"sn|rdfs comment",
}
_LEVEL = re.compile(
    r"(?:(?P<before>.+) )?(?:level|lvl|tier|l|category|cat|niveau|nivel|livello|ebene) ?"
    r"(?P<number>\d\d?)(?: (?P<after>.+))?"
)
_RANK = re.compile(
    r"(?:main |top )?(?P<rank>(sub ?)*(domain|area|discipline|field|division|group|class|category"
    r"|section|sector|theme|topic|subject))(?: ?(?P<after>.+))?"
)
_EXACT = re.compile(r"(label|synonyms|note)@([a-z0-9-]*)")


@dataclass(frozen=True)
class Heading:
    """One meaning of a heading: its column's role and language, and whether the wording is rare."""

    role: str
    language: str | None = None
    rare: bool = False


def words(heading: str) -> str:
    """Reduces a heading to its words, in lower case and without "skos:"."""
    return " ".join(re.sub(r"skos:|[\W_]", " ", heading[:200].lower()).split())


def language_code(name: str) -> str:
    plain = words(name)
    return _LANGUAGES.get(plain) or plain.replace(" ", "-")


@lru_cache(maxsize=1000)
def meanings(heading: str) -> list[Heading]:
    """Lists what a heading can mean, the likeliest first.

    "term_id" is an id, or beside another id the term in Indonesian.
    """
    if exact := _EXACT.fullmatch(heading):
        return [Heading(exact[1], exact[2])]
    plain, found = words(heading), []
    for patterns in (_USUAL, _RARER):
        for role, pattern in patterns.items():
            if re.fullmatch(pattern, plain):
                found.append(Heading(role, None, patterns is _RARER))
            elif role in _TRANSLATED and (
                match := re.fullmatch(f"(?:{pattern}) {_LANGUAGE}", plain)
                or re.fullmatch(f"{_WELL_KNOWN} (?:{pattern})", plain)
            ):
                found.append(Heading(role, language_code(match["language"]), patterns is _RARER))
    if re.fullmatch(_WELL_KNOWN, plain):
        found.append(Heading("label", language_code(plain), rare=True))
    return found


def level_of(heading: str) -> tuple[int, str] | None:
    """Reads a level's number from a heading, and what the column holds of that level.

    "Level 2 code" gives 2 and "code".
    """
    if found := _LEVEL.fullmatch(words(heading)):
        rest = found["after"] or found["before"] or "label"
        if meanings(rest) and meanings(rest)[0].role != "parent":
            return int(found["number"]), rest
    return None


def rank_of(heading: str) -> tuple[str, str] | None:
    """Reads a level's name from a heading such as "Subfield id", and what its column holds."""
    found = _RANK.fullmatch(words(heading))
    if found and meanings(rest := found["after"] or "label"):
        return found["rank"].replace(" ", ""), rest
    return None


def count_headings(cells: list[str]) -> int:
    """Counts a row's known headings, or returns 0 if it is no header.

    A row is a header if two of its headings are known, and one of them can name a concept.
    """
    roles = [
        "label" if level_of(cell) or rank_of(cell) else meanings(cell)[0].role
        for cell in cells
        if len(cell) < 80 and (meanings(cell) or level_of(cell) or rank_of(cell))
    ]
    named = {"label", "path"} & set(roles) or ("note" in roles and {"id", "notation"} & set(roles))
    return len(roles) if named and len(roles) > 1 else 0
