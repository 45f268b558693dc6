"""Cuts a text into passages, and leaves out those of a long one that are not about its subject."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median

from tagger.domain.documents import PAGE_BREAK, WORD, Text
from tagger.model.runtime.threads import CORES, DOCUMENTS_AT_ONCE
from tagger.model.text.stems import stem

LONG_CHARACTERS = 6000  # a shorter text is a record or an abstract, in which everything counts
# Up to the last end of a sentence, or else of a word, that keeps a passage short.
_PASSAGE = re.compile(
    r"\S.{0,319}\Z|\S.{80,318}(?:[.!?](?=\s)|[\u3002\u0964]|(?=\n\n))|\S.{0,319}(?=\s)|\S.{0,319}",
    re.DOTALL,
)
_CUT_OUT = "\0"
_MARK = re.compile(r"\d+|[.,;:()\[\]]")
_NUMBER = re.compile(r"\d+")
_RIGHTS = re.compile(r"©|\bIS[BS]N\b|creativecommons\.org|all rights reserved", re.IGNORECASE)
LISTING_MARKS = 0.45  # numbers and punctuation for each word; prose has about 0.2
MOST_PASSAGES = 2000  # of a longer text, the start of each run is read
RUN = 200
MARGIN_LINES = 4
NEARBY = 2  # passages on each side
TOPICAL_LETTERS = 5
STRAY = 0.4  # of the median centrality
LEAST_KEPT = 0.15  # with less left, the document itself is a listing


@dataclass(frozen=True)
class Passage:
    text: str
    page: int | None
    words: list[str]
    centrality: float = 0  # how much its words recur in far parts of a long text


def is_long(text: Text) -> bool:
    return len(text.body) > LONG_CHARACTERS


@lru_cache(maxsize=(CORES + 1) * DOCUMENTS_AT_ONCE)  # a batch asks for each of its texts thrice
def prose(text: Text) -> list[Passage]:
    """Cuts a text's body into passages, and leaves out a long one's boilerplate.

    That is its running heads, contents pages, references, tables and notices of rights.
    """
    if not is_long(text):
        return _cut(text.body)
    everything = _cut(_without_running_lines(text.body))
    words = [list(map(stem, passage.words)) for passage in everything]
    marks = [
        len(_MARK.findall(p.text)) / (len(w) + 1) for p, w in zip(everything, words, strict=True)
    ]
    centrality = _centrality(words)
    least = STRAY * median(centrality or [0])
    kept = [
        replace(passage, centrality=centrality[number])
        for number, passage in enumerate(everything)
        # Medians spare an aside, and a sentence that is full of citations.
        for nearby in [slice(max(0, number - NEARBY), number + NEARBY + 1)]
        if median(marks[nearby]) < LISTING_MARKS
        and median(centrality[nearby]) >= least
        and not _RIGHTS.search(passage.text)
    ]
    return kept if len(kept) > LEAST_KEPT * len(everything) else _cut(text.body)


def subject_matter(text: Text) -> str:
    """Gives a text's body, and of a long one only the prose."""
    return " ".join(passage.text for passage in prose(text)) if is_long(text) else text.body


def _cut(body: str) -> list[Passage]:
    pages = body.split(PAGE_BREAK)
    found = [
        (passage.rstrip(), number if len(pages) > 1 else None)
        for number, page in enumerate(pages, 1)
        for part in page.split(_CUT_OUT)
        for passage in _PASSAGE.findall(part)
    ]
    kept_of_run = RUN * MOST_PASSAGES / max(1, len(found))
    return [
        Passage(text, page, WORD.findall(text))
        for number, (text, page) in enumerate(found)
        if number % RUN < kept_of_run
    ]


def _without_running_lines(body: str) -> str:
    """Cuts out the heads and feet that recur on many pages. No passage spans a cut."""
    pages = [page.split("\n") for page in body.split(PAGE_BREAK)]
    margins = [
        {
            n: _NUMBER.sub("", line)
            for n, line in enumerate(page)
            if line and min(n, len(page) - 1 - n) < MARGIN_LINES
        }
        for page in pages
    ]
    seen = Counter(form for margin in margins for form in set(margin.values()))
    for page, margin in zip(pages, margins, strict=True):
        for number, form in margin.items():
            if seen[form] >= max(3, len(pages) / 3):
                page[number] = _CUT_OUT
    return PAGE_BREAK.join(map("\n".join, pages))


def _centrality(passages: list[list[str]]) -> list[float]:
    """Measures for each passage how widely its words recur over the text."""
    topical = [
        {word for word in words if len(word.encode()) >= TOPICAL_LETTERS} for words in passages
    ]
    tenths: dict[str, set[int]] = defaultdict(set)
    for number, words in enumerate(topical):
        for word in words:
            tenths[word].add(10 * number // len(topical))
    return [
        sum(math.log(len(tenths[word])) for word in words) / (len(words) + 3) for words in topical
    ]
