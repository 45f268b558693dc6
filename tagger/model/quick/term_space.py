"""TF-IDF over one kind of term, for the reviewed documents."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from tagger.model.text.stems import rarity

KEPT_TERMS = 400  # a document's weightiest, which bounds the cost of a long one
# Rarity is counted anew only after this growth, so that one review is quick in a large library.
GROWTH = 1.01


class TermSpace:
    def __init__(self, terms: int) -> None:
        self.counts = sparse.csr_array((0, terms), dtype=np.float32)
        self._recount()

    def extend(self, parts: list[sparse.csr_array]) -> None:
        self.counts = sparse.vstack([self.counts, *parts], "csr")
        if self.counts.shape[0] > GROWTH * self._counted:
            self._recount()
        else:
            self._append(sparse.vstack(parts, "csr"))

    def keep(self, documents: list[int]) -> None:
        """Drops all documents but those in these rows."""
        self.counts = self.counts[documents]
        self._recount()

    def _recount(self) -> None:
        self.rarity, self._counted = rarity(self.counts), self.counts.shape[0]
        # The terms in use get columns from 1 up: tables of so few stay in the processor's cache.
        self._column = np.zeros(self.counts.shape[1], np.int32)
        self._rows = sparse.csr_array((0, 1), dtype=np.float32)
        self._append(self.counts)

    def _append(self, counts: sparse.csr_array) -> None:
        weights, used = self.weighted(counts), np.zeros(len(self._column), bool)
        used[weights.indices] = True
        new, (rows, columns) = np.flatnonzero(used & (self._column == 0)), self._rows.shape
        self._column[new] = np.arange(columns, columns + len(new))
        self._rows.resize(rows, columns + len(new))
        self._rows = sparse.vstack([self._rows, self._in_columns(weights)], "csr")

    def _in_columns(self, weights: sparse.csr_array) -> sparse.csr_array:
        arrays = weights.data, self._column[weights.indices], weights.indptr
        return sparse.csr_array(arrays, shape=(weights.shape[0], self._rows.shape[1]))

    def weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Turns counts into TF-IDF weights, in rows of unit length."""
        weights = counts.copy()
        damped = np.minimum(weights.data, 1) + np.log(np.maximum(weights.data, 1))
        weights.data = damped * self.rarity[weights.indices]
        for long in np.flatnonzero(np.diff(weights.indptr) > KEPT_TERMS):
            row = weights.data[weights.indptr[long] : weights.indptr[long + 1]]
            row[np.argpartition(row, -KEPT_TERMS)[:-KEPT_TERMS]] = 0
        weights.eliminate_zeros()
        lengths = np.sqrt(weights.power(2).sum(axis=1))
        weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        return weights

    def similarities(self, counts: sparse.csr_array, documents: np.ndarray | None = None) -> Tensor:
        """Computes the cosine of each text with each of some reviewed documents, or with all."""
        rows = self._rows if documents is None else self._rows[documents]
        asked = self._in_columns(self.weighted(counts))
        terms = (asked if asked.nnz < rows.nnz else rows).indices
        return _products(rows, asked, np.flatnonzero(np.bincount(terms))).T

    def kernel(self, documents: np.ndarray) -> Tensor:
        """Computes the cosines among some reviewed documents."""
        rows = self._rows[documents]
        shared = np.flatnonzero(np.bincount(rows.indices) > 1)
        return _products(rows, rows, shared).fill_diagonal_(1)


def _products(rows: sparse.csr_array, others: sparse.csr_array, terms: np.ndarray) -> Tensor:
    """Computes the dot product of each row with each of the others, over these terms.

    The others are spread into a dense table, whose lines `embedding_bag` sums with vector
    instructions. That is several times as fast as a product of sparse matrices.
    """
    line, count = np.zeros(rows.shape[1], np.int32), others.shape[0]
    line[terms] = np.arange(1, len(terms) + 1)
    lines, table = line.take(rows.indices), np.zeros((len(terms) + 1, count), np.float32)
    of_others = lines if others is rows else line.take(others.indices)
    table.ravel()[of_others * count + np.arange(count).repeat(np.diff(others.indptr))] = others.data
    table[0] = 0
    arrays = lines, table, rows.indptr[:-1].astype(np.int32), rows.data
    wanted, dense, starts, weights = map(torch.from_numpy, arrays)
    return embedding_bag(wanted, dense, starts, mode="sum", per_sample_weights=weights)
