"""Chooses the bounded part of a document that the encoder reads."""

import math
from dataclasses import dataclass
from itertools import pairwise

from tagger.domain.documents import Text
from tagger.model.encoder.encoder import Encoder
from tagger.model.text.boilerplate import is_long, prose, subject_matter

PASSAGE_TOKENS = 126  # sentence encoders are trained on 128, with their two markers
TITLE_TOKENS = 62
OPENING_PASSAGES = 3
OPENING_CHARACTERS = 2500
OPENING_PROSE = 6  # the short passages of prose that the opening holds
LATER_PASSAGES = 5
TITLE_CHARACTERS = 800


@dataclass(frozen=True)
class Passages:
    title: list[int]
    body: list[list[int]]  # never empty; the first starts with the title


def choose_passages(encoder: Encoder, text: Text) -> Passages:
    """Tokenizes a text's title, its opening passages and, if it is long, some later ones."""
    title, opening, *later = encoder.tokenize(
        [text.title[:TITLE_CHARACTERS], subject_matter(text)[:OPENING_CHARACTERS], *_later(text)]
    )
    title = title[:TITLE_TOKENS]
    if opening[: len(title)] != title:
        opening = title + opening
    opening = opening[: OPENING_PASSAGES * PASSAGE_TOKENS]
    # Equal lengths, so that the last passage is not a stray half sentence.
    count = max(1, math.ceil(len(opening) / PASSAGE_TOKENS))
    size = math.ceil(len(opening) / count)
    body = [opening[index * size : (index + 1) * size] for index in range(count)]
    return Passages(title, body + [tokens[:PASSAGE_TOKENS] for tokens in later if tokens])


def _later(text: Text) -> list[str]:
    """Chooses the most central pair of passages from each equal part after the opening."""
    if not is_long(text):
        return []
    pairs = list(pairwise(prose(text)[OPENING_PROSE:]))[::2]
    bounds = [len(pairs) * part // LATER_PASSAGES for part in range(LATER_PASSAGES + 1)]
    best = (
        max(pairs[start:end], key=lambda pair: pair[0].centrality + pair[1].centrality)
        for start, end in pairwise(bounds)
        if start < end
    )
    return [f"{first.text} {second.text}" for first, second in best]
