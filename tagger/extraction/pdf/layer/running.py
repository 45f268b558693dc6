"""Takes running heads, feet and page numbers off the pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from tagger.extraction.cleaning import letters
from tagger.extraction.pdf.layer.line import (
    WIDE_GAP,
    Line,
    PageLines,
    beside_the_text,
    rows,
    usual_size,
)

MARGIN = 0.22  # of the page's height; a small text block leaves that much
MOST_ROWS = 4
NEARBY = (-4, -3, -2, -1, 1, 2, 3, 4)  # pages; heads alternate, and change with the chapter
LONGEST = 300
_NUMBER = re.compile(r"(?<!\d)\d{1,6}(?!\d)")
_PAGE_NUMBER = re.compile(r"\W{0,3}(?:(\d{1,6})|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))\W{0,3}")

Key = tuple[str, int | None]


@dataclass
class Margins:
    """What a page keeps of its running lines: each wording once, where the text lacks it."""

    heads: list[str] = field(default_factory=list)
    feet: list[str] = field(default_factory=list)


def strip_running_lines(sheets: list[PageLines]) -> list[Margins]:
    """Removes the running lines from the pages, and returns what each page keeps of them."""
    edges = [[_edge(sheet, foot) for foot in (False, True)] for sheet in sheets]
    asides = [beside_the_text(sheet.lines) + sheet.turned for sheet in sheets]
    known = [_known(sheet, edges[n], asides[n], n) for n, sheet in enumerate(sheets)]
    body_size = usual_size(line for sheet in sheets for line in sheet.lines)
    removed = []
    for number, sheet in enumerate(sheets):
        nearby = [known[n] for step in NEARBY if 0 <= (n := number + step) < len(sheets)]
        sides = [list(_running(edge, number, nearby, body_size)) for edge in edges[number]]
        gone = {*sides[0], *sides[1]}
        loose = [line for line in asides[number] if line not in gone]
        stamps = [line for line in loose if _recurs(line, number, nearby, body_size)]
        gone.update(stamps)
        sheet.lines = [line for line in sheet.lines if line not in gone]
        sheet.turned = [line for line in sheet.turned if line not in gone]
        removed.append((sides[0], sides[1] + stamps))
    return _kept_once(sheets, removed)


def _edge(sheet: PageLines, foot: bool) -> list[list[Line]]:
    """Lists the outermost blocks of lines that white space parts from the rest, from outside in."""
    found = rows(sheet.lines)[:: -1 if foot else 1]
    steps = [abs(a[0].baseline - b[0].baseline) for a, b in pairwise(found)]
    blocks, block = [], []
    for row, step in zip(found[:MOST_ROWS], [*steps, float("inf")], strict=False):
        lower = row[0].baseline > (sheet.top + sheet.bottom) / 2
        if lower != foot or not sheet.in_margin(row[0], MARGIN):
            break
        block += row
        if step > 2.5 * row[0].size or step > max(1.2 * median_low(steps), 1.4 * row[0].size):
            blocks.append(block)
            block = []
    return blocks


def _known(
    sheet: PageLines, edges: list[list[list[Line]]], asides: list[Line], number: int
) -> dict[Key, float]:
    heads, feet = edges
    if sum(map(len, heads + feet)) == len(sheet.lines):
        # A page has a body, even if that is one line near the top.
        heads, feet = (heads[:-1], feet) if heads else ([], feet[:-1])
    outer = [line for block in heads + feet for line in block]
    return {key: line.baseline for line in outer + asides for key in _keys(line, number)}


def _keys(line: Line, page: int) -> Iterator[Key]:
    """Yields the keys by which a running line is known again on another page.

    They are its wording as it is, and with each number that might count the pages.
    """
    if len(text := line.text) > LONGEST:
        return
    yield "".join(text.split()), None
    wording = letters(_NUMBER.sub("", text))
    for found in _NUMBER.finditer(text):
        yield wording, int(found[0]) - page
    # The page's number, set apart from a section's name.
    cells = text.split(WIDE_GAP)
    for cell in {cells[0], cells[-1]} if len(cells) <= 3 else ():
        if bare := _PAGE_NUMBER.fullmatch(cell):
            roman = ("".join("".join(c for c in cells if c != cell).split()) or "i", None)
            yield ("", int(bare[1]) - page) if bare[1] else roman


def _recurs(line: Line, page: int, nearby: list[dict[Key, float]], body_size: float) -> bool:
    # 'Chapter 2' in large type may follow 'Chapter 1' by a page.
    heading = line.size > 1.15 * body_size and any(map(str.isalpha, line.text))
    return any(
        abs(known[key] - line.baseline) < line.size
        for key in _keys(line, page)
        if key[1] is None or not heading
        for known in nearby
        if key in known
    )


def _running(
    edge: list[list[Line]], page: int, nearby: list[dict[Key, float]], body_size: float
) -> Iterator[Line]:
    for depth, block in enumerate(edge):
        found = [line for line in block if _recurs(line, page, nearby, body_size)]
        numbers = [line for line in block if _PAGE_NUMBER.fullmatch(line.text)]
        # On a chapter's first page the number moves to the foot. Four digits may be a year.
        lone_number = depth == 0 and block == numbers[:1] and len(letters(block[0].text)) < 4
        numbered_row = any(line in found for line in numbers) and len(rows(block)) == 1
        if (lone_number and block[0].size < 1.3 * body_size) or (numbered_row and len(block) < 4):
            found = block
        yield from found
        if len(found) < len(block):
            return


def _kept_once(
    sheets: list[PageLines], removed: list[tuple[list[Line], list[Line]]]
) -> list[Margins]:
    def wording(text: str) -> str:
        return "".join(filter(str.isalpha, text)).casefold()

    seen = {""}
    margins = []
    for sheet, sides in zip(sheets, removed, strict=True):
        seen.update(wording(line.text) for line in sheet.lines if len(line.text) < 60)
        margins.append(kept := Margins())
        for lines, texts in zip(sides, (kept.heads, kept.feet), strict=True):
            for line in lines:
                cells = [c for c in line.text.split(WIDE_GAP) if not _PAGE_NUMBER.fullmatch(c)]
                new = wording(text := " ".join(cells))
                counts_pages = len(new) < 9 and _NUMBER.search(text)  # 'Page 1 of 9'
                if new not in seen and not counts_pages:
                    seen.add(new)
                    texts.append(text)
    return margins
