"""TF-IDF over one kind of term, for the reviewed documents."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.model.words import rarity

KEPT_TERMS = 400  # a document's weightiest, which bounds the cost of a long one
# Rarity is counted anew only after this growth, so that one review is quick in a large library.
GROWTH = 1.01


class TermSpace:
    def __init__(self, terms: int) -> None:
        self.counts = self.rows = sparse.csr_array((0, terms), dtype=np.float32)
        self.rarity, self._counted = rarity(self.counts), 0
        self._scratch = np.zeros(terms, np.int32)

    def extend(self, parts: list[sparse.csr_array]) -> None:
        self.counts = sparse.vstack([self.counts, *parts], "csr")
        if self.counts.shape[0] > GROWTH * self._counted:
            self._recount()
        else:
            self.rows = sparse.vstack([self.rows, *map(self.weighted, parts)], "csr")

    def keep(self, documents: list[int]) -> None:
        self.counts = self.counts[documents]
        self._recount()

    def _recount(self) -> None:
        self.rarity, self._counted = rarity(self.counts), self.counts.shape[0]
        self.rows = self.weighted(self.counts)

    def weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Rows of unit length."""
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

    def similarities(self, counts: sparse.csr_array) -> Tensor:
        """The cosine of each text with each reviewed document."""
        return torch.from_numpy((self.rows @ self.weighted(counts).T).toarray()).T

    def kernel(self, documents: np.ndarray) -> Tensor:
        """The cosines among some reviewed documents."""
        rows = self.rows[documents]
        # Only the terms that two of them share matter, and those are few enough to be dense.
        self._scratch[rows.indices] = np.arange(rows.nnz)
        terms = self._scratch[rows.indices]
        shared = np.bincount(terms, minlength=1) > 1
        columns = (shared.cumsum() * shared).astype(np.int32)[terms]
        shape = len(documents), int(shared.sum()) + 1
        packed = sparse.csr_array((rows.data, columns, rows.indptr), shape=shape)
        dense = torch.from_numpy(packed.toarray())[:, 1:]
        return (dense @ dense.T).fill_diagonal_(1)
