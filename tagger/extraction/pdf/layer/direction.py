"""Reorders Arabic, Hebrew and their like, which a PDF holds as they look, not as they are read."""

import re
import unicodedata
from functools import cache

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_KINDS = {"L": "L", "S": "\t", "EN": "9", "AN": "9", "ET": "$", "CS": ",", "ES": ","}
_NUMBER = "[$]?9(?:,?9)*[%$]?"
# Over the kinds of a line's characters: what is written against the line's own direction.
_LATIN_RUN = re.compile(f"(?:{_NUMBER})?L(?:[^R\t]*[L9])?|{_NUMBER}")
_ARABIC_RUN = re.compile("R(?:[^L\t]*R)?")
# Word puts the space after a Latin word on its wrong side.
_GLUED = re.compile("(?<=[A-Za-z])(?=[\u05d0-\u05ea\u0621-\u064a])")
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")
_FACING_IN = re.compile(r"(?<!\S)[(\[{«]\w|\w[)\]}»](?!\w)")
_FACING_OUT = re.compile(r"(?<!\S)[)\]}»]\w|\w[(\[{«](?!\w)")


def mostly_right_to_left(text: str) -> bool:
    count = len(RIGHT_TO_LEFT.findall(text))
    return count > 0 and 2 * count > sum(map(str.isalpha, text))


def as_read(seen: str, on_right_to_left_page: bool) -> str:
    """Puts a line's characters into reading order. `seen` lists them from left to right."""
    if not RIGHT_TO_LEFT.search(seen):
        return seen
    if on_right_to_left_page or mostly_right_to_left(seen):
        return _GLUED.sub(" ", _reversed(seen))
    characters = list(seen)
    for run in _ARABIC_RUN.finditer(_kinds(seen)):
        characters[run.start() : run.end()] = _reversed(seen[run.start() : run.end()])
    return "".join(characters)


def _kinds(text: str) -> str:
    return "".join(map(_kind, text))


@cache
def _kind(character: str) -> str:
    if character in "%\u066a":
        return "%"
    if RIGHT_TO_LEFT.match(character):
        return "R"
    return _KINDS.get(unicodedata.bidirectional(character), " ")


def _reversed(seen: str) -> str:
    # Some programs record a bracket as it looks, and others as it was typed.
    spans = [(run.start(), run.end()) for run in _LATIN_RUN.finditer(_kinds(seen))]
    readings = []
    for outside in (seen, seen.translate(_MIRRORED)):
        characters = list(outside)
        for start, end in spans:
            characters[start:end] = seen[start:end][::-1]
        readings.append("".join(reversed(characters)))
    return max(readings, key=lambda r: len(_FACING_IN.findall(r)) - len(_FACING_OUT.findall(r)))
