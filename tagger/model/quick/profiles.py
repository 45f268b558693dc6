"""What the quick stage compares documents by."""

import marshal
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.domain.copies import sketch
from tagger.domain.documents import Text
from tagger.model.encoder.cached import EncodedText
from tagger.model.quick.names import NameEvidence
from tagger.model.text.stems import TERM_SLOTS, letter_runs, term_counts
from tagger.model.text.tokens import Wording

COUNTING = 1  # raise it when a text's counts change, so that the cached ones are not used
_Row = tuple[bytes, bytes]  # of a sparse matrix: its columns and its values


class TermCounts(NamedTuple):
    """All that is taken from one text's words. It is plain data, which the cache can keep."""

    rows: list[_Row]  # one for each sparse part of `Profiles`
    length: int
    sketch: bytes
    sample: str

    def packed(self) -> bytes:
        return marshal.dumps(tuple(self))

    @classmethod
    def unpacked(cls, packed: bytes) -> TermCounts:
        return cls(*marshal.loads(packed))


def count(
    texts: Sequence[Text],
    names: NameEvidence,
    own: Sequence[Wording],
    translated: Sequence[Wording],
) -> list[TermCounts]:
    """Counts each text's words, runs of letters and mentions of concepts.

    For a text in a language of the reviews, both wordings are the same.
    """
    if not texts:
        return []
    stems = [wording.stemmed() for wording in translated]
    whole = [each.whole for each in stems]
    # A name counts as written or as translated, since a taxonomy may have either language.
    foreign = [
        Wording([], []) if written is other else written.stemmed()
        for written, other in zip(own, translated, strict=True)
    ]
    parts = (
        term_counts(whole),
        term_counts(each.heading for each in stems),
        letter_runs(whole),
        names.mentions(whole).maximum(names.mentions(each.whole for each in foreign)),
        names.mentions(e.lead for e in stems).maximum(names.mentions(e.lead for e in foreign)),
    )
    return [
        TermCounts(rows, len(each.whole), np.array(sketch(text), np.uint32).tobytes(), each.sample)
        for text, each, *rows in zip(texts, own, *map(_rows, parts), strict=True)
    ]


def _rows(matrix: sparse.csr_array) -> list[_Row]:
    columns, values = matrix.indices.astype(np.int32), matrix.data.astype(np.float32)
    return [(columns[a:b].tobytes(), values[a:b].tobytes()) for a, b in pairwise(matrix.indptr)]


def _matrix(rows: Sequence[_Row], width: int) -> sparse.csr_array:
    columns, values = (bytearray().join(part) for part in zip(*rows, strict=True))
    ends = np.cumsum([0, *(len(own) // 4 for own, _ in rows)], dtype=np.int32)
    arrays = np.frombuffer(values, np.float32), np.frombuffer(columns, np.int32), ends
    return sparse.csr_array(arrays, shape=(len(rows), width))


@dataclass(frozen=True)
class Profiles:
    """The counts, vectors and sketches of some documents, with one row a document."""

    words: sparse.csr_array
    title_words: sparse.csr_array
    letters: sparse.csr_array
    mentions: sparse.csr_array  # of each concept's names
    lead_mentions: sparse.csr_array
    vectors: Tensor  # document, the whole or its title, width
    lengths: Tensor  # in words
    sketches: list[np.ndarray]

    @classmethod
    def of(
        cls, counts: Sequence[TermCounts], encoded: Sequence[EncodedText], concepts: int
    ) -> Profiles:
        parts = zip(*(each.rows for each in counts), strict=True)
        words, title_words, letters, mentions, lead_mentions = map(
            _matrix, parts, [TERM_SLOTS] * 3 + [concepts] * 2, strict=True
        )
        return cls(
            words,
            title_words,
            letters,
            mentions,
            lead_mentions,
            torch.stack([encoded_text.vectors for encoded_text in encoded]),
            torch.tensor([float(each.length) for each in counts]),
            [np.frombuffer(each.sketch, np.uint32) for each in counts],
        )
