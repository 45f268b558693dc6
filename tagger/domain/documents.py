"""Documents, as they are read and as they are stored."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import regex

from tagger.domain.catalogues.subjects import CatalogueSource, Subject

PAGE_BREAK = "\f"
LISTED_PAGES = 10
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Scripts without spaces are read a character at a time; names then match as runs of characters.
WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)


class _Spacing(dict[int, str]):
    def __missing__(self, code: int) -> str:
        found = WORD.match((character := chr(code)) * 2)
        self[code] = " " if not found else character if found.end() == 2 else f" {character} "
        return self[code]


_SPACING = _Spacing()


def spaced(text: str) -> str:
    """Keeps only the words that `WORD` finds, between spaces.

    That is twice as quick as finding them.
    """
    return text.translate(_SPACING)


@dataclass(frozen=True)
class Text:
    """A document's title and body, which is what the model reads."""

    title: str
    body: str

    @property
    def is_empty(self) -> bool:
        return not (self.title.strip() or self.body.strip())

    def opening(self, characters: int) -> str:
        """Gives the first characters of the title and the body, as one text.

        A file's body already starts with its title.
        """
        body = self.body[:characters]
        return body if body.startswith(self.title) else f"{self.title}\n\n{body}"[:characters]

    def letters(self, characters: int | None = None) -> str:
        """Gives the text without case or spacing, so that its copies are equal."""
        return "".join(f"{self.title}{self.body}"[:characters].casefold().split())

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.title}\0{self.body}".encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Extraction:
    """The text that was read from a file, with its number of pages and any warning."""

    text: Text
    pages: int = 0  # 0 for a format without pages
    warning: str = ""


@dataclass(frozen=True)
class Record:
    """A catalogue record. With `labels`, even empty ones, it counts as reviewed."""

    id: str
    text: Text
    language: str = ""
    labels: tuple[str, ...] | None = None
    subjects: tuple[Subject, ...] = ()  # matching turns these into labels
    source: CatalogueSource | None = None


def listed_pages(numbers: list[int], total: int) -> str:
    """Lists page numbers for a message, as "1, 4 (of 9)". The given numbers count from 0."""
    listed = ", ".join(str(number + 1) for number in numbers[:LISTED_PAGES])
    return f"{listed}{' and more' * (len(numbers) > LISTED_PAGES)} (of {total})"


def shown_name(name: str) -> str:
    """Makes a file's or a batch's name printable and short enough to store."""
    return "".join(c if c.isprintable() else " " for c in name)[-255:].strip()


@dataclass(frozen=True)
class Batch:
    """One upload or one command. What a user adds under one token belongs together."""

    name: str
    token: str

    @classmethod
    def new(cls, name: str) -> Batch:
        return cls(shown_name(name), secrets.token_hex())


class ReadState(StrEnum):
    WAITING = "waiting"
    READ = "read"
    FAILED = "failed"
    BINNED = "binned"  # it counts for nothing until it is restored


KEPT = (ReadState.WAITING, ReadState.READ, ReadState.FAILED)


def storable(text: str) -> str:
    """Removes NUL and halves of characters, which a database cannot store."""
    return _UNSTORABLE.sub("", text)


def typed_text(title: str, body: str) -> Text:
    """Makes a `Text` of a typed title and body, as a record with them would be read."""
    return Text(storable(title).strip(), storable(body).strip())
