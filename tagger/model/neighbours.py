"""Evidence from similar reviewed documents: kernel ridge regression, solved for each document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.model.words import rarity

NEIGHBOURS = 128
PENALTIES = (0.5, 0.5, 1.0)  # for the word kernel, the embedding kernel and their sum
KEPT_TERMS = 400  # a document's weightiest, which bounds the cost of a long one


@dataclass(frozen=True)
class NeighbourScores:
    ridge: Tensor  # kernel, document, concept
    nearest: Tensor  # kernel (words, embeddings), document, concept: the best example's similarity
    examples: Tensor  # document, concept: how many other reviewed documents have it
    reviews: Tensor  # document: how many other reviewed documents there are


class NeighbourEvidence:
    def __init__(
        self,
        fingerprints: Sequence[str],
        counts: sparse.csr_array,
        embeddings: Tensor,
        labels: sparse.csr_array,
    ) -> None:
        self.rarity = rarity(counts)
        self._rows: dict[str, list[int]] = {}
        for row, fingerprint in enumerate(fingerprints):
            self._rows.setdefault(fingerprint, []).append(row)
        words = self._tf_idf(counts)
        self._by_term = words.T.tocsr()
        # A term of one document adds nothing to the similarity of two.
        self._shared_words = words[:, np.flatnonzero(np.diff(self._by_term.indptr) > 1)]
        self._embeddings, self._labels = embeddings, labels
        self._examples = torch.from_numpy(labels.sum(axis=0))

    def _tf_idf(self, counts: sparse.csr_array) -> sparse.csr_array:
        weights = counts.copy()
        weights.data = (1 + np.log(weights.data)) * self.rarity[weights.indices]
        for start, end in zip(weights.indptr, weights.indptr[1:], strict=False):
            row = weights.data[start:end]
            if len(row) > KEPT_TERMS:
                row[np.argpartition(row, -KEPT_TERMS)[:-KEPT_TERMS]] = 0
            row /= max(float(np.linalg.norm(row)), 1e-9)
        weights.eliminate_zeros()
        return weights

    def score(
        self, counts: sparse.csr_array, embeddings: Tensor, leave_out: Sequence[str | None]
    ) -> NeighbourScores:
        """`leave_out` holds, for each document, the fingerprint of a text that it may not use."""
        documents, (reviews, concepts) = len(embeddings), self._labels.shape
        scores = NeighbourScores(
            ridge=torch.zeros(3, documents, concepts),
            nearest=torch.zeros(2, documents, concepts),
            examples=self._examples.repeat(documents, 1),
            reviews=torch.full([documents], float(reviews)),
        )
        by_words = torch.from_numpy((self._tf_idf(counts) @ self._by_term).toarray())
        by_meaning = _kernel(embeddings @ self._embeddings.T)
        for row, fingerprint in enumerate(leave_out):
            closeness = 2 * by_words[row] + by_meaning[row]
            own = self._rows.get(fingerprint or "", [])
            if own:
                closeness[own] = -torch.inf
                scores.examples[row] -= torch.from_numpy(self._labels[own].sum(axis=0))
                scores.reviews[row] -= len(own)
            near = closeness.topk(min(NEIGHBOURS, reviews - len(own))).indices
            if len(near):
                similarity = torch.stack([by_words[row, near], by_meaning[row, near]])
                self._solve(near, similarity, scores.ridge[:, row], scores.nearest[:, row])
        return scores

    def _solve(self, near: Tensor, similarity: Tensor, ridge: Tensor, nearest: Tensor) -> None:
        words, embeddings = self._shared_words[near.numpy()], self._embeddings[near]
        word_kernel = torch.from_numpy((words @ words.T).toarray()).fill_diagonal_(1)
        meaning_kernel = _kernel(embeddings @ embeddings.T)
        kernels = torch.stack([word_kernel, meaning_kernel, word_kernel + meaning_kernel])
        kernels.diagonal(dim1=1, dim2=2).add_(torch.tensor(PENALTIES)[:, None])
        targets = torch.cat([similarity, similarity.sum(0, keepdim=True)])
        weights = torch.cholesky_solve(targets[..., None], torch.linalg.cholesky(kernels))[..., 0]
        neighbour, concept = (
            torch.from_numpy(a).long() for a in self._labels[near.numpy()].nonzero()
        )
        ridge.index_add_(1, concept, weights[:, neighbour])
        nearest.scatter_reduce_(1, concept.expand(2, -1), similarity[:, neighbour], "amax")


def _kernel(cosines: Tensor) -> Tensor:
    return torch.exp(2 * (cosines - 1))
