"""Words and stems, by rules that need no knowledge of the language."""

import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from tagger.domain.documents import WORD

TERM_SLOTS = 2**20
PREFIX_LETTERS = 5
RUN_LETTERS = 5
RUN_WORDS = 1000
_MIXERS = np.array([zlib.crc32(bytes([n])) | 1 for n in range(RUN_LETTERS)], np.uint32)
_ENDING = regex.compile(r"(?<=\w{3})(?:ies|en|es|[aeiosy])$")
_ACCENT = regex.compile(r"[\u0300-\u036f]")


@lru_cache(maxsize=2**19)
def stem(word: str) -> str:
    """Gives the word without case, accents or common plural and case endings."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return str(_ENDING.sub("", _ENDING.sub("", plain)))


def stems(text: str) -> list[str]:
    return list(map(stem, WORD.findall(text)))


@lru_cache(maxsize=2**19)
def slots(stem: str) -> tuple[int, int]:
    """Hashes a stem to its own term, and one for its first letters, which joins a word family."""
    prefix = stem[:PREFIX_LETTERS] + "*"
    return zlib.crc32(stem.encode()) % TERM_SLOTS, zlib.crc32(prefix.encode()) % TERM_SLOTS


def term_counts(texts: Iterable[Sequence[str]]) -> sparse.csr_array:
    """Counts terms, in one row for each list of stems.

    Terms are hashed, so there is no vocabulary to keep.
    """
    found = list(map(Counter, texts))
    terms = np.fromiter(chain.from_iterable(map(slots, chain.from_iterable(found))), np.int32)
    counts = np.fromiter(chain.from_iterable(each.values() for each in found), np.float32)
    ends = 2 * np.cumsum([0, *map(len, found)], dtype=np.int32)
    arrays = counts.repeat(2), terms, ends
    matrix = sparse.csr_array(arrays, shape=(len(ends) - 1, TERM_SLOTS))
    matrix.sum_duplicates()
    return matrix


def letter_runs(texts: Iterable[Sequence[str]]) -> sparse.csr_array:
    """Counts hashed runs of letters, which join the parts of compounds and the forms of a word."""
    rows = []
    for text in texts:
        joined = f" {' '.join(text[:RUN_WORDS])} ".ljust(RUN_LETTERS).encode("utf-32-le")
        runs = sliding_window_view(np.frombuffer(joined, np.uint32), RUN_LETTERS)
        within_a_word = runs[(runs[:, 1:-1] != ord(" ")).all(1)]
        rows.append(np.unique((within_a_word @ _MIXERS) >> 12, return_counts=True))
    terms, counts = (np.concatenate([[], *(row[part] for row in rows)]) for part in (0, 1))
    ends = np.cumsum([0, *(len(row[0]) for row in rows)], dtype=np.int32)
    arrays = counts.astype(np.float32), terms.astype(np.int32), ends
    return sparse.csr_array(arrays, shape=(len(rows), TERM_SLOTS))


def rarity(counts: sparse.csr_array) -> np.ndarray:
    """Computes each term's inverse frequency among the rows; 1 for a term that none has."""
    rows = counts.shape[0]
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    by_frequency = np.log((rows + 2) / np.arange(1, frequency.max() + 2)) / np.log(rows + 2)
    weights: np.ndarray = by_frequency.astype(np.float32).take(frequency)
    return weights
