"""Reads the lines of a page from MuPDF."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import Any

import pymupdf

from tagger.extraction.pdf.layer.direction import mostly_right_to_left
from tagger.extraction.pdf.layer.glyphs import Glyph, clusters, collide, misleads, set_anew
from tagger.extraction.pdf.layer.hidden import (
    RawLine,
    even_out_sizes,
    is_hidden,
    is_mirrored,
    unmirrored,
)
from tagger.extraction.pdf.layer.line import Direction, Line, PageLines
from tagger.extraction.pdf.layer.order import reading_order
from tagger.extraction.pdf.layer.pieces import (
    joined,
    overprinted,
    stacked,
    touching,
    without_line_numbers,
)

ACROSS, DOWN, SLANTED = (1, 0), (0, 1), (1, 1)
_BRACKET_FONT = re.compile(r"(?i)(CM|MT|TX|PX|EU|LM)EX(?![tp])|\bMTExtra|MathExt|esint\d")


def read_page_lines(page: pymupdf.Page) -> PageLines:
    """Reads a page's lines, repaired and in reading order."""
    found = page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP)
    raw = _raw_lines(found.extractDICT())
    # The places of single glyphs cost thrice the time, and most pages do without.
    detailed = cache(lambda: _glyph_lines(found))
    if any(map(is_mirrored, raw)) and (glyph_lines := detailed()):
        raw = glyph_lines[:] = list(unmirrored(glyph_lines))
    pieces: dict[Direction, list[Line]] = defaultdict(list)
    for drawn, line in enumerate(raw):
        if piece := _piece(line, drawn, direction := _direction(line)):
            pieces[direction].append(piece)
    if hidden := is_hidden(raw):
        even_out_sizes(pieces[ACROSS])
    pieces[ACROSS], vertical = stacked(without_line_numbers(pieces[ACROSS]))
    pieces[DOWN] += vertical

    def lines(direction: Direction) -> tuple[list[Line], bool]:
        repaired = []
        for group in touching(pieces[direction], 1.2 if hidden else 0.5):
            doubtful = overprinted(group) or misleads(" ".join([piece.text for piece in group]))
            if doubtful and _direction(raw[group[0].drawn]) == direction != SLANTED:
                repaired += _set_anew(group, detailed(), direction)
            else:
                repaired += group
        leftward = mostly_right_to_left("".join(piece.text for piece in repaired))
        return [joined(row, leftward) for row in reading_order(repaired, leftward)], leftward

    def weight(direction: Direction) -> int:
        return sum(len(piece.text) for piece in pieces[direction])

    main, *others = sorted(pieces, key=weight, reverse=True)
    upright, leftward = lines(main)
    _, top, _, bottom = _turned(tuple(page.rect * page.derotation_matrix), main)
    turned = [line for direction in others for line in lines(direction)[0]]
    return PageLines(upright, turned, top, bottom, leftward, main)


def place(sheet: PageLines, line: Line, start: float, end: float) -> pymupdf.Rect:
    """Finds where a part of a line stands on the page.

    The part is given as shares of the line's length.
    """
    if mostly_right_to_left(line.text):
        start, end = 1 - end, 1 - start
    left, right = (line.left + share * line.width for share in (start, end))
    box = left, line.baseline - 0.9 * line.size, right, line.baseline + 0.25 * line.size
    x, y = sheet.direction
    return pymupdf.Rect(_turned(box, (x, -y)))


def _raw_lines(page: dict[str, Any]) -> list[RawLine]:
    return [line for block in page["blocks"] for line in block.get("lines", ())]


def _glyph_lines(found: pymupdf.TextPage) -> list[RawLine]:
    try:
        return _raw_lines(found.extractRAWDICT())
    except SystemError:  # a font names a character beyond Unicode
        return []


def _direction(line: RawLine) -> Direction:
    x, y = line["dir"]
    return SLANTED if min(abs(x), abs(y)) > 0.2 else (round(x), round(y))


def _turned(box: tuple[float, ...], direction: Direction) -> tuple[float, ...]:
    x0, y0, x1, y1 = box
    match direction:
        case (0, 1):
            return y0, -x1, y1, -x0
        case (0, -1):
            return -y1, x0, -y0, x1
        case (-1, 0):
            return -x1, -y1, -x0, -y0
    return box


@cache
def _draws_brackets(font: str) -> bool:
    """Tells whether a font is one of TeX's for large brackets and operators.

    These have no characters, and would pass for garbled text.
    """
    return bool(_BRACKET_FONT.search(font))


def _piece(line: RawLine, drawn: int, direction: Direction) -> Line | None:
    spans = [span for span in line["spans"] if not _draws_brackets(span["font"])]
    text = "".join([span["text"] for span in spans])
    if not text.strip():
        return None
    main = max(spans, key=lambda span: len(span["text"].strip()))
    left, _, right, _ = _turned(line["bbox"], direction)
    baseline = _turned(main["origin"] * 2, direction)[1]
    size, pitch = main["size"], (right - left) / len(text)
    if not pitch / 3 < size < pitch * 20:  # bitmap fonts have a scale of their own
        size = 2 * pitch or size
    bold = bool(main["flags"] & pymupdf.TEXT_FONT_BOLD)
    return Line(text, left, right, baseline, max(size, 0.1), bold, drawn)


def _glyph(character: dict[str, Any], direction: Direction) -> Glyph:
    left, _, right, _ = _turned(character["bbox"], direction)
    return Glyph(character["c"], left, right, drawn=not character["synthetic"])


def _set_anew(group: list[Line], raw: list[RawLine], direction: Direction) -> list[Line]:
    if not raw:
        return group
    glyphs = []
    for piece in group:
        characters = [
            _glyph(c, direction) for span in raw[piece.drawn]["spans"] for c in span["chars"]
        ]
        glyphs += clusters(characters, piece.size)
    main = max(group, key=lambda piece: piece.width)
    if len(group) > 1 and collide(glyphs, main.size):
        return [new for piece in group for new in _set_anew([piece], raw, direction)]
    drawn = min(piece.drawn for piece in group)
    return [
        replace(main, text=stretch.text, left=stretch.left, right=stretch.right, drawn=drawn)
        for stretch in set_anew(glyphs, main.size)
    ]
