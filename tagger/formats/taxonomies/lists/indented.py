"""Reads an outline: indented, bulleted or numbered lines, and Lightroom's keyword lists."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from tagger.domain.taxonomy.concepts import Concept, Muted
from tagger.errors import InputError
from tagger.formats.taxonomies.cells import is_code, one_line
from tagger.formats.taxonomies.draft import Draft, joined
from tagger.formats.taxonomies.outline import Outline, Place, Repeats

_LINE = re.compile(
    r"(?P<indent>[\s│├└─]*+)(?:(?P<heading>#{1,6})\s+"
    r"|(?P<bullets>(?:[-*+.\u2013—•◦▪■·‣○●]\s?)+(?<=\s)|[•◦▪‣]|o\t)"
    r"|(?P<number>\d{1,3}(?:\.\d{1,3})+\.?|\d{1,3}[.)]|\d{1,3}(?=\s))\s+)?\s*(?P<text>.*)"
)
_ITEM = re.compile(r"\d+[.)]")
_HEADING_WIDTH = -100  # headings stand above whatever is not one


@dataclass
class _Line:
    number: int
    indent: str
    heading: int
    bullets: int
    numeral: str
    text: str


def is_outline(lines: list[tuple[int, str]]) -> bool:
    parsed = _parse(lines)
    return len(set(_widths(parsed))) > 1 or all(each.bullets or each.numeral for each in parsed)


def read(lines: list[tuple[int, str]], unit: str, draft: Draft) -> None:
    """Reads an outline's lines into the draft. `unit` is what their numbers count, for messages."""
    parsed = _parse(lines)
    outline, repeats = Outline(), Repeats.MOSTLY_DIFFER
    above: list[tuple[int, Place]] = []
    for line, width in zip(parsed, _widths(parsed), strict=True):
        where, text = f"{unit} {line.number}", line.text
        if text.startswith("{") and text.endswith("}"):
            _add_synonym(one_line(text[1:-1]), width, above, where)
            repeats = Repeats.DIFFER
            continue
        while above and above[-1][0] >= width:
            above.pop()
        concept = _concept(line, where)
        if concept.muted:
            repeats = Repeats.DIFFER
        parent = above[-1][1] if above else outline.top
        above.append((width, outline.place(parent, concept.label, where, concept)))
    outline.add_to(draft, repeats)


def _concept(line: _Line, where: str) -> Concept:
    first, *rest = filter(None, map(one_line, line.text.split("\t")))
    if len(rest) == 1 and is_code(first) != is_code(rest[0]):
        code, label = (first, rest[0]) if is_code(first) else (rest[0], first)
        return Concept(code, label, notation=code)
    if rest:
        raise InputError(f"{where} has several cells. Add a header row that names the columns.")
    if first.startswith("[") and first.endswith("]") and first[1:-1].strip():
        return Concept("", first[1:-1].strip(), muted=Muted.CONCEPT)
    return Concept("", first.removesuffix(":") or first, notation=line.numeral)


def _add_synonym(name: str, width: int, above: list[tuple[int, Place]], where: str) -> None:
    if not above:
        raise InputError(f"{where} has a synonym in braces, but no concept stands above it.")
    place = next((place for at, place in reversed(above) if at < width), above[-1][1])
    if place.concept and name:
        place.concept = joined(place.concept, Concept("", "", synonyms={"": [name]}))


def _parse(lines: list[tuple[int, str]]) -> list[_Line]:
    found = [(number, match) for number, text in lines if (match := _LINE.match(text))]
    numerals = {(match["number"] or "").rstrip(".)") for _, match in found}
    # "1.2 Optics" is numbered if every line is. "3 Musketeers" alone is a name.
    numbered = "" not in numerals and any(n.rpartition(".")[0] in numerals for n in numerals)
    # Likewise "1. FC Köln".
    counted = sum(bool(_ITEM.fullmatch(match["number"] or "")) for _, match in found)
    is_list = not numbered and counted > 1 and 20 * counted > len(found)
    parsed = []
    for number, match in found:
        numeral, text = match["number"] or "", match["text"].strip()
        listed = is_list and bool(_ITEM.fullmatch(numeral))
        if numeral and not (numbered or listed):
            text = match[0][match.start("number") :].strip()
        bullets = len("".join((match["bullets"] or "").split())) + listed
        numeral = numeral.rstrip(".)") if numbered else ""
        if one_line(text):
            heading = len(match["heading"] or "")
            parsed.append(_Line(number, match["indent"], heading, bullets, numeral, text))
    return parsed


def _widths(lines: list[_Line]) -> list[int]:
    """Measures how far each line is set in. A single stray space does not count."""
    spaced = [0, *(len(each.indent) for each in lines if "\t" not in each.indent)]
    steps = Counter(b - a for a, b in pairwise(spaced) if b > a)
    tabs = any("\t" in each.indent for each in lines)
    if tabs:
        steps.pop(1, None)
    step = max(sorted(steps, reverse=True), key=steps.__getitem__, default=4)
    # Some editors write a tab for every eight spaces, and spaces for the rest.
    after_root = {b.indent for a, b in pairwise(lines) if not a.indent}
    tab = 8 if steps and "\t" not in after_root else min(steps, default=4)
    # Under "1. " and "- ", lists are set in by three spaces and by two.
    usual = {len(each.indent) for each in lines if each.bullets and step < 4}
    widths: list[int] = []
    for line in lines:
        width = len(line.indent.replace("\t", " " * tab))
        if step > 2 and width % step in (1, step - 1) and width not in usual:
            width = step * round(width / step)
        width += step * (line.bullets + line.numeral.count("."))
        widths.append(_HEADING_WIDTH + line.heading if line.heading else width)
    return widths
