"""Words and stems, by rules that need no knowledge of the language."""

import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import regex
from scipy import sparse

from tagger.domain.documents import WORD

TERM_SLOTS = 2**20
PREFIX_LETTERS = 5
_ENDING = regex.compile(r"(?<=\w{3})(?:ies|en|es|[aeiosy])$")
_ACCENT = regex.compile(r"[\u0300-\u036f]")


@lru_cache(maxsize=2**19)
def _stem(word: str) -> str:
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return str(_ENDING.sub("", _ENDING.sub("", plain)))


def stems(text: str) -> list[str]:
    """The words without case, accents or common plural and case endings."""
    return [_stem(word) for word in WORD.findall(text)]


@lru_cache(maxsize=2**19)
def _slots(stem: str) -> tuple[int, int]:
    """The stem's own term, and one for its first letters, which joins a family of words."""
    prefix = stem[:PREFIX_LETTERS] + "*"
    return zlib.crc32(stem.encode()) % TERM_SLOTS, zlib.crc32(prefix.encode()) % TERM_SLOTS


def term_counts(texts: Iterable[Sequence[str]]) -> sparse.csr_array:
    """One row for each list of stems. Terms are hashed, so there is no vocabulary to keep."""
    slots: list[int] = []
    counts: list[int] = []
    ends = [0]
    for text in texts:
        for stem, count in Counter(text).items():
            slots += _slots(stem)
            counts += (count, count)
        ends.append(len(slots))
    arrays = np.array(counts, np.float32), np.array(slots, np.int32), np.array(ends, np.int32)
    matrix = sparse.csr_array(arrays, shape=(len(ends) - 1, TERM_SLOTS))
    matrix.sum_duplicates()
    return matrix


def rarity(counts: sparse.csr_array) -> np.ndarray:
    """Each term's inverse frequency among the rows; 1 for a term that none has."""
    rows = counts.shape[0]
    frequency = np.bincount(counts.indices, minlength=TERM_SLOTS)
    weights: np.ndarray = np.log((rows + 2) / (frequency + 1)) / np.log(rows + 2)
    return weights.astype(np.float32)
