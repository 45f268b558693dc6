"""Reads the lines of a page from MuPDF."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

import pymupdf

from tagger.extraction.layer.direction import as_read, mostly_right_to_left
from tagger.extraction.layer.glyphs import SHADOW, Glyph, clusters, misleads, set_anew
from tagger.extraction.layer.line import WIDE_GAP, Direction, Line, Sheet, beside_the_text, rows
from tagger.extraction.layer.order import reading_order

ACROSS, DOWN = (1, 0), (0, 1)
SLANTED = (1, 1)
YEARS = range(1400, 2100)
# What stands for a ligature in TeX's bitmap fonts, after macOS's Preview, and in Calibri.
_LIGATURES = {
    **dict(
        zip(
            "\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f",
            ["ff", "fi", "fl", "ffi", "ffl"] * 2,
            strict=True,
        )
    ),
    **{"\u21b5": "ff", "\u019f": "ti", "\u01a9": "tt", "\u01ab": "tti"},
}
_MISNAMED_LIGATURE = re.compile(
    f"[{''.join(_LIGATURES)}](?:(?=[a-z]{{2}})|(?<=[a-z]{{2}}.)|(?<=[A-Za-z].)(?=[a-z]))"
)
_OTHER_HYPHEN = re.compile(r"[\u00ac\u2e17](?<=\w\w.) *$")  # in the layers that OCR programs add
_SINGLE_LETTERS = re.compile(r" *+(?:[^\W\d_] ++)++[^\W\d_]? *")
_UPRIGHT = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe10-\ufe4f\uff00-\uff60]")


def read_sheet(page: pymupdf.Page) -> Sheet:
    found = page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP)
    raw = _raw_lines(found.extractDICT())
    # The places of single glyphs cost thrice the time, and most pages do without.
    detailed = cache(lambda: _raw_lines(found.extractRAWDICT()))
    pieces: dict[Direction, list[Line]] = defaultdict(list)
    for drawn, line in enumerate(raw):
        if piece := _piece(line, drawn):
            pieces[_direction(line)].append(piece)
    _gather_stacks(pieces)
    pieces[ACROSS] = _without_line_numbers(pieces[ACROSS])

    def lines(direction: Direction) -> tuple[list[Line], bool]:
        repaired = []
        for group in _touching(pieces[direction]):
            drawn_so = _direction(raw[group[0].drawn]) == direction != SLANTED
            if drawn_so and (_overprinted(group) or misleads(" ".join(p.text for p in group))):
                repaired += _set_anew(group, detailed(), direction)
            else:
                repaired += group
        leftward = mostly_right_to_left("".join(piece.text for piece in repaired))
        return [_joined(row, leftward) for row in reading_order(repaired, leftward)], leftward

    def weight(direction: Direction) -> int:
        return sum(len(piece.text) for piece in pieces[direction])

    main, *others = sorted(pieces, key=weight, reverse=True)
    upright, leftward = lines(main)
    _, top, _, bottom = _turned(tuple(page.rect * page.derotation_matrix), main)
    turned = [line for direction in others for line in lines(direction)[0]]
    return Sheet(upright, turned, top, bottom, leftward, main)


def place(sheet: Sheet, line: Line, start: float, end: float) -> pymupdf.Rect:
    """Where a part of a line stands on the page. The part is given as shares of its length."""
    if mostly_right_to_left(line.text):
        start, end = 1 - end, 1 - start
    left, right = (line.left + share * line.width for share in (start, end))
    box = left, line.baseline - 0.9 * line.size, right, line.baseline + 0.25 * line.size
    x, y = sheet.direction
    return pymupdf.Rect(_turned(box, (x, -y)))


def _raw_lines(page: dict[str, Any]) -> list[dict[str, Any]]:
    return [line for block in page["blocks"] for line in block.get("lines", ())]


def _direction(line: dict[str, Any]) -> Direction:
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
    """TeX's large brackets and operators have no characters, and would pass for garbled text."""
    return bool(re.search(r"(CM|MT|TX|PX|EU|LM)EX|MathExt|esint", font, re.IGNORECASE))


def _piece(line: dict[str, Any], drawn: int) -> Line | None:
    spans = [span for span in line["spans"] if not _draws_brackets(span["font"])]
    text = "".join([span["text"] for span in spans])
    if not text.strip():
        return None
    main = max(spans, key=lambda span: len(span["text"].strip()))
    direction = _direction(line)
    left, _, right, _ = _turned(line["bbox"], direction)
    baseline = _turned(main["origin"] * 2, direction)[1]
    size, pitch = main["size"], (right - left) / len(text)
    if not pitch / 3 < size < pitch * 20:  # bitmap fonts have a scale of their own
        size = 2 * pitch or size
    bold = bool(main["flags"] & pymupdf.TEXT_FONT_BOLD)
    return Line(text, left, right, baseline, max(size, 0.1), bold, drawn)


def _gather_stacks(pieces: dict[Direction, list[Line]]) -> None:
    """Vertical Chinese and Japanese is often drawn as one short line for each character."""
    stacks: list[list[Line]] = []
    for piece in pieces[ACROSS]:
        last = stacks[-1][-1] if stacks else piece
        if (
            len(piece.text.strip()) == len(last.text.strip()) == 1
            and 0.3 < (piece.baseline - last.baseline) / piece.size < 1.8
            and abs(piece.left - last.left) < 0.8 * piece.size
        ):
            stacks[-1].append(piece)
        else:
            stacks.append([piece])
    pieces[ACROSS] = []
    for stack in stacks:
        first, last = stack[0], stack[-1]
        if len(stack) > 1 and _UPRIGHT.search(text := "".join(p.text.strip() for p in stack)):
            place = {"left": first.top, "right": last.top + last.size, "baseline": -first.left}
            pieces[DOWN].append(replace(first, text=text, **place))  # type: ignore[arg-type]
        else:
            pieces[ACROSS] += stack


def _without_line_numbers(pieces: list[Line]) -> list[Line]:
    """A manuscript's, which would stand within every sentence."""
    numbers = {
        piece: int(piece.text)
        for piece in beside_the_text(pieces)
        if len(digits := piece.text.strip()) < 5 and digits.isdecimal()
    }
    steps = [after - before for before, after in pairwise(sorted(numbers.values()))]
    counting = len(steps) > 3 and max(steps.count(1), steps.count(5)) > 0.75 * len(steps)
    if not counting or min(numbers.values()) in YEARS:
        return pieces
    return [piece for piece in pieces if piece not in numbers]


def _touching(pieces: list[Line]) -> Iterator[list[Line]]:
    for row in rows(pieces):
        group, right = [row[0]], row[0].right
        for piece in row[1:]:
            spaced_out = _SINGLE_LETTERS.fullmatch(f"{group[-1].text} {piece.text}")
            apart = piece.left - right > (2 if spaced_out else 0.5) * piece.size
            step = abs(piece.baseline - group[0].baseline)
            if apart or step > 1.5 * SHADOW * max(piece.size, group[0].size):
                yield group
                group, right = [], piece.right
            group.append(piece)
            right = max(right, piece.right)
        yield group


def _overprinted(group: list[Line]) -> bool:
    return any(
        a.overlap(b) > 0.1 * a.size and not set(a.text).isdisjoint(b.text.strip())
        for a, b in pairwise(group)
    )


def _set_anew(group: list[Line], raw: list[dict[str, Any]], direction: Direction) -> list[Line]:
    glyphs = []
    for piece in group:
        characters = [
            Glyph(
                character["c"],
                *_turned(character["bbox"], direction)[::2],
                not character["synthetic"],
            )
            for span in raw[piece.drawn]["spans"]
            for character in span["chars"]
        ]
        glyphs += clusters(characters, piece.size)
    main = max(group, key=lambda piece: piece.width)
    drawn = min(piece.drawn for piece in group)
    return [
        replace(main, text=stretch.text, left=stretch.left, right=stretch.right, drawn=drawn)
        for stretch in set_anew(glyphs, main.size)
    ]


def _renamed(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _OTHER_HYPHEN.sub("-", text.replace("\u00ad\u2010", "\u00ad"))
    return _MISNAMED_LIGATURE.sub(lambda found: _LIGATURES[found[0]], text)


def _joined(row: list[Line], leftward: bool) -> Line:
    row.sort(key=lambda piece: piece.left)
    parts = [row[0].text]
    for before, after in pairwise(row):
        gap = (after.left - before.right) / max(before.size, after.size)
        parts += [WIDE_GAP if gap > 1.5 else "" if -0.3 < gap < 0.15 else " ", after.text]
    cells = (" ".join(cell.split()) for cell in _renamed("".join(parts)).split(WIDE_GAP))
    main = max(row, key=lambda piece: len(piece.text))
    right, bold = max(piece.right for piece in row), all(piece.bold for piece in row)
    text = as_read(WIDE_GAP.join(cells), leftward)
    return Line(text, row[0].left, right, main.baseline, main.size, bold, main.drawn)
