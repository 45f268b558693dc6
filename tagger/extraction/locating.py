"""Finds where on a PDF's page a passage of its text stands."""

import unicodedata
from difflib import SequenceMatcher

import pymupdf

Box = tuple[float, float, float, float]  # left, top, width and height, as shares of the page

SHORTEST_RUN = 3  # words; shorter matches are chance, unless the passage has no more


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", word).casefold()))


def passage_boxes(page: pymupdf.Page, passage: str, flags: int) -> list[Box]:
    """One for each line. The match is loose, as the stored text was cleaned or corrected."""
    words = page.get_text("words", flags=flags)
    wanted = list(map(_letters, passage.split()))
    matcher = SequenceMatcher(None, [_letters(word[4]) for word in words], wanted, autojunk=False)
    shortest = max(1, min(SHORTEST_RUN, len(wanted) // 2))
    runs = [run for run in matcher.get_matching_blocks() if run.size >= shortest]
    if not runs:
        return []
    longest = max(runs, key=lambda run: run.size)
    near = [run for run in runs if abs(run.a - run.b - (longest.a - longest.b)) <= len(wanted) / 2]
    lines: dict[tuple[int, int], pymupdf.Rect] = {}
    for *corners, _, block, line, _ in words[near[0].a : near[-1].a + near[-1].size]:
        rect = pymupdf.Rect(corners) * page.rotation_matrix
        lines[block, line] = lines.get((block, line), rect) | rect
    width, height = page.rect.width, page.rect.height
    return [
        (r.x0 / width, r.y0 / height, r.width / width, r.height / height) for r in lines.values()
    ]
