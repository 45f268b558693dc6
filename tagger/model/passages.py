"""Chooses the bounded part of a document that the encoder reads."""

import math
from dataclasses import dataclass

from tagger.domain.documents import Text
from tagger.model.encoder import Encoder

PASSAGE_TOKENS = 126  # sentence encoders are trained on 128, with their two markers
TITLE_TOKENS = 62
OPENING_PASSAGES = 3
OPENING_CHARACTERS = 2500
SPREAD = (0.2, 0.4, 0.6)  # the last part of a long document is mostly references and annexes
SPREAD_CHARACTERS = 800


@dataclass(frozen=True)
class Passages:
    title: list[int]
    body: list[list[int]]  # never empty; the first starts with the title


def choose_passages(encoder: Encoder, text: Text) -> Passages:
    rest = text.body[OPENING_CHARACTERS:]
    starts = [int(share * len(rest)) for share in SPREAD if len(rest) > 5 * SPREAD_CHARACTERS]
    pieces = [rest[start : start + SPREAD_CHARACTERS] for start in starts]
    title, opening, *later = encoder.tokenize(
        [text.title[:SPREAD_CHARACTERS], text.body[:OPENING_CHARACTERS], *pieces]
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
