"""Finds a text's copies among the reviewed documents, by their sketches."""

from collections.abc import Sequence

import numpy as np

from tagger.domain.copies import NEAR_COPY, resemblance

# A near copy shares fewer than a quarter of the 16 smallest hashes once in 30,000 times.
KEYS, SHARED_KEYS = 16, 0.25
SHORT_TEXT = 30  # pairs of words


class CopyIndex:
    def __init__(self, sketches: Sequence[np.ndarray]) -> None:
        own = list(map(_keys, sketches))
        keys = np.concatenate([np.empty(0, np.uint32), *own])
        order, rows = keys.argsort(), np.arange(len(own)).repeat(list(map(len, own)))
        self._sketches, self._keys, self._rows = sketches, keys[order], rows[order]

    def find(self, sketch: np.ndarray) -> tuple[list[int], list[int]]:
        """Finds the rows of the same text, and those of near copies."""
        keys, own = _keys(sketch), sketch.tolist()
        spans = map(
            slice,
            self._keys.searchsorted(keys),
            self._keys.searchsorted(keys, "right"),
            strict=True,
        )
        shared = np.bincount(np.concatenate([self._rows[span] for span in spans]))
        same, near = [], []
        for row in np.flatnonzero(shared >= SHARED_KEYS * len(keys)).tolist():
            if (other := self._sketches[row].tolist()) == own:
                same.append(row)
            elif resemblance(own, other) >= NEAR_COPY:
                near.append(row)
        return same, near


def _keys(sketch: np.ndarray) -> np.ndarray:
    return sketch[:KEYS] if len(sketch) else np.zeros(1, np.uint32)


def shares_subject(one: np.ndarray, other: np.ndarray) -> bool:
    """Tells from their sketches whether two near copies can be taken to have one subject.

    A short text may only add or drop words: titles in a series differ by one word, which is their
    subject.
    """
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) >= SHORT_TEXT or bool(len(shorter) and np.isin(shorter, longer).all())
