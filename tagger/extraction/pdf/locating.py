"""Finds where on a PDF's page a passage of its text stands."""

from difflib import SequenceMatcher

import pymupdf

from tagger.domain.documents import WORD
from tagger.extraction.cleaning import clean, letters
from tagger.extraction.pdf.layer.page import place, read_page_lines

Box = tuple[float, float, float, float]  # left, top, width and height, as shares of the page

SHORTEST_RUN = 3  # words; shorter matches are chance, unless the passage has no more


def passage_boxes(page: pymupdf.Page, passage: str) -> list[Box]:
    """Finds a passage on a page, and returns a box for each of its lines.

    The match is loose, as the stored text was cleaned or corrected.
    """
    sheet = read_page_lines(page)
    texts = {line: clean(line.text) for line in sheet.lines}
    words = [(line, word) for line, text in texts.items() for word in WORD.finditer(text)]
    wanted = list(map(letters, WORD.findall(passage)))
    matcher = SequenceMatcher(None, [letters(w[0]) for _, w in words], wanted, autojunk=False)
    shortest = max(1, min(SHORTEST_RUN, len(wanted) // 2))
    runs = [run for run in matcher.get_matching_blocks() if run.size >= shortest]
    if not runs:
        return []
    longest = max(runs, key=lambda run: run.size)
    near = [run for run in runs if abs(run.a - run.b - (longest.a - longest.b)) <= len(wanted) / 2]
    matched = words[near[0].a : near[-1].a + near[-1].size]
    starts = {line: word.start() for line, word in reversed(matched)}
    ends = {line: word.end() for line, word in matched}
    rects = (
        place(sheet, line, starts[line] / len(texts[line]), end / len(texts[line]))
        * page.rotation_matrix
        for line, end in ends.items()
    )
    width, height = page.rect.width, page.rect.height
    return [(r.x0 / width, r.y0 / height, r.width / width, r.height / height) for r in rects]
