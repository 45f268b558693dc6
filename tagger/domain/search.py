"""What a search matches, and the words around a match."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

import regex

from tagger.domain.documents import WORD

MAX_QUERY_CHARACTERS = 200
SEARCHED_CHARACTERS = 2_000_000  # of one text, which bounds how long it holds the write lock
PREFIX_LETTERS = 4  # from this length, a word also finds the longer ones that start with it
TYPED_PREFIX_LETTERS = 2  # the same for the last word, which may be unfinished
BEFORE_MATCH, SNIPPET_CHARACTERS = 50, 260
MOST_MATCHES = 100  # that a snippet is chosen from; a query has no more phrases than this
_BLOCK = 128

# Accents, Hebrew and Arabic vowel signs, and what is invisible. Indic and Thai signs are letters.
_IGNORED = regex.compile(
    r"[\p{M}&&[\p{Inherited}\p{Hebrew}\p{Arabic}]--[\u3099\u309a]]|[\p{Cf}--\u200b]|\u0640",
    regex.V1,
)
# Letters whose stroke or ligature Unicode does not count as an accent, and Persian forms.
_PLAIN = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i"}
_PLAIN |= {"\u06cc": "\u064a", "\u0649": "\u064a", "\u06a9": "\u0643"}
_KANA_SIGNS = "\u3099\u309a\u30fc"
_QUOTES = re.compile('["“”„«»]')

Pieces = list[str]  # of a text: those at odd positions match


def _fold_character(character: str) -> str:
    if _IGNORED.match(character):
        return ""
    if not (found := WORD.match(character * 2)):
        return " "
    # In a script without spaces each character is a word, and a word is found as a phrase.
    alone = len(found[0]) == 1 or character in _KANA_SIGNS
    return f" {character} " if alone else _PLAIN.get(character, character)


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code)).casefold()
        is_sign = unicodedata.category(chr(code)).startswith("S")  # ™ must not join its word
        folded = "".join(map(_fold_character, parts))
        self[code] = f" {folded} " if is_sign and folded.strip() else folded
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Gives the words of a text without case or accents, as every search compares them."""
    return text.translate(_FOLDING)


@dataclass(frozen=True)
class Phrase:
    """Words that must stand together. With `is_prefix`, the last may begin a longer word."""

    words: tuple[str, ...]  # folded
    is_prefix: bool


@dataclass(frozen=True)
class Query:
    """A search, as the phrases that a document must all hold."""

    phrases: tuple[Phrase, ...]

    @classmethod
    def of(cls, typed: str) -> Query:
        """Parses a typed search, in which only double quotes have a meaning.

        One that is left open is still being typed.
        """
        parts, phrases = _QUOTES.split(typed), []
        for number, part in enumerate(parts):
            quoted = number % 2 == 1
            runs = [part] if quoted else part.split()
            for position, run in enumerate(runs, 1):
                if words := tuple(fold(run).split()):
                    last = (number, position) == (len(parts) - 1, len(runs))
                    if last and not typed[-1].isspace():
                        is_prefix = len(words[-1]) >= TYPED_PREFIX_LETTERS
                    else:
                        is_prefix = not quoted and len(words[-1]) >= PREFIX_LETTERS
                    phrases.append(Phrase(words, is_prefix))
        return cls(tuple(dict.fromkeys(phrases)))

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        # These start with a literal, which `re` finds far more quickly than a look-behind.
        return [
            re.compile(f" ({' +'.join(phrase.words)}{'[^ ]*' if phrase.is_prefix else ''})(?= )")
            for phrase in self.phrases
        ]

    def _matches(self, text: str) -> list[tuple[int, int, int]]:
        """Lists the start, end and phrase of the first matches, in order."""
        starts = range(0, len(text), _BLOCK)
        blocks = [fold(text[start : start + _BLOCK]) for start in starts]
        ends = list(accumulate(map(len, blocks), initial=0))
        folded = f" {''.join(blocks)} "
        offsets: dict[int, list[int]] = {}

        def source(position: int) -> int:
            block = bisect_right(ends, position) - 1
            if block == len(blocks):
                return len(text)
            if block not in offsets:
                characters = text[starts[block] : starts[block] + _BLOCK]
                offsets[block] = list(accumulate(len(fold(each)) for each in characters))
            return starts[block] + bisect_right(offsets[block], position - ends[block])

        return sorted(
            (source(found.start()), max(source(found.end() - 1), source(found.end() - 2) + 1), n)
            for n, pattern in enumerate(self._patterns)
            for found in islice(pattern.finditer(folded), MOST_MATCHES // len(self._patterns))
        )

    def highlight(self, text: str) -> Pieces:
        """Cuts a text into pieces, of which those at odd positions match."""
        cuts = [0]
        for start, end, _ in self._matches(text):
            if len(cuts) > 1 and start <= cuts[-1]:
                cuts[-1] = max(cuts[-1], end)
            else:
                cuts += [start, end]
        return [text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]

    def snippet(self, text: str) -> Pieces:
        """Highlights the first stretch that holds the most phrases, or else the opening."""
        matches = self._matches(text) if self.phrases else []
        phrases_from = {
            start: {n for at, _, n in matches if 0 <= at - start < SNIPPET_CHARACTERS / 2}
            for start, _, _ in matches
        }
        best = max(phrases_from, key=lambda start: len(phrases_from[start]), default=0)
        start = max(0, best - BEFORE_MATCH)
        if start and (space := re.search(r"\s", text[start:best])):
            start += space.end()
        end = start + SNIPPET_CHARACTERS
        shown = " ".join(text[start:end].split())
        return self.highlight(f"{'… ' if start else ''}{shown}{'…' if end < len(text) else ''}")
