"""A taxonomy as arrays. Concepts are numbered parents first, and only in memory."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.domain.taxonomy import Taxonomy


class Hierarchy:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self.concepts = list(taxonomy.concepts.values())
        self.size = len(self.concepts)
        self.index = {concept.id: number for number, concept in enumerate(self.concepts)}
        self.level = torch.tensor([taxonomy.depth[concept.id] - 1 for concept in self.concepts])
        self.since = torch.tensor([concept.since for concept in self.concepts])
        # A root is its own first parent.
        self.first_parent = torch.tensor(
            [self.index[(*concept.parents, concept.id)[0]] for concept in self.concepts]
        )
        links = [(self.index[p], self.index[c.id]) for c in self.concepts for p in c.parents]
        self.links = torch.tensor(links, dtype=torch.long).view(-1, 2).T  # parents, children
        self.child_count = torch.bincount(self.links[0], minlength=self.size)
        self._links_upward = [
            self.links[:, self.level[self.links[1]] == level]
            for level in range(int(self.level.max()), 0, -1)
        ]
        self.subtrees = self.label_matrix([concept.id] for concept in self.concepts).T.tocsr()

    def label_matrix(self, labels: Iterable[Iterable[str]]) -> sparse.csr_array:
        """One row for each set of labels, marking them and their ancestors."""
        rows = [
            sorted(map(self.index.__getitem__, self.taxonomy.with_ancestors(s))) for s in labels
        ]
        columns = np.array([column for row in rows for column in row], np.int32)
        ends = np.cumsum([0, *map(len, rows)])
        ones = np.ones(len(columns), np.float32)
        return sparse.csr_array((ones, columns, ends), shape=(len(rows), self.size))

    def best_below(self, scores: Tensor) -> Tensor:
        """Raises each concept's column to the best in its subtree."""
        lifted = scores.T.contiguous().clone()
        for parents, children in self._links_upward:
            targets = parents[:, None].expand(-1, lifted.shape[1])
            lifted.scatter_reduce_(0, targets, lifted[children], "amax")
        return lifted.T

    def known(self, revisions: Sequence[int], concepts: Tensor) -> Tensor:
        """Whether each concept in a review's row existed when that review was made."""
        return self.since[concepts] <= torch.tensor(revisions)[:, None]
