"""Splits a text into the sentences and words that HAN reads."""

from dataclasses import dataclass
from typing import Any

from sentencex import segment

from tagger.domain.documents import WORD, Text

MOST_SENTENCES, MOST_WORDS, MOST_CHARACTERS = 100, 64, 30_000


@dataclass(frozen=True)
class Sentence:
    text: str
    spans: list[tuple[int, int]]  # of its words

    @property
    def words(self) -> list[str]:
        return [self.text[start:end].casefold() for start, end in self.spans]


def sentences(text: Text) -> list[Sentence]:
    """Lists a text's opening sentences. A very long one is read as several."""
    found = []
    # The rules for English also know the other scripts' full stops.
    for whole in segment("en", text.opening(MOST_CHARACTERS)):
        words: list[Any] = list(WORD.finditer(whole))
        for first in range(0, len(words), MOST_WORDS):
            part, rest = words[first : first + MOST_WORDS], words[first + MOST_WORDS :]
            start, end = part[0].start() if first else 0, rest[0].start() if rest else None
            spans = [(word.start() - start, word.end() - start) for word in part]
            found.append(Sentence(whole[start:end], spans))
    return found[:MOST_SENTENCES]
