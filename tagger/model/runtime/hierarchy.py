"""A taxonomy as arrays. Concepts are numbered parents first, and only in memory."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.domain.reviews import Example
from tagger.domain.taxonomy.concepts import Taxonomy


class Hierarchy:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self.concepts = list(taxonomy.concepts.values())
        self.size = len(self.concepts)
        self.index = {concept.id: number for number, concept in enumerate(self.concepts)}
        self.level = torch.tensor([taxonomy.depth[concept.id] - 1 for concept in self.concepts])
        self.levels = int(self.level.max()) + 1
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
            for level in range(self.levels - 1, 0, -1)
        ]
        self.subtrees = self.label_matrix([concept.id] for concept in self.concepts).T.tocsr()

    def label_matrix(self, labels: Iterable[Iterable[str]]) -> sparse.csr_array:
        """Builds one row for each set of labels, marking them and their ancestors."""
        closed = map(self.taxonomy.with_ancestors, labels)
        return self.rows_marking([np.array(sorted(self.index[i] for i in ids)) for ids in closed])

    def rows_marking(self, rows: Sequence[np.ndarray]) -> sparse.csr_array:
        """Builds one row for each array of concept numbers, marking just those."""
        columns = np.concatenate([[], *rows]).astype(np.int32)
        ends = np.cumsum([0, *map(len, rows)])
        ones = np.ones(len(columns), np.float32)
        return sparse.csr_array((ones, columns, ends), shape=(len(rows), self.size))

    def marks(self, ids: Iterable[str]) -> Tensor:
        """Tells for each concept whether it is one of these."""
        wanted = set(ids)
        return torch.tensor([concept.id in wanted for concept in self.concepts])

    def best_below(self, scores: Tensor) -> Tensor:
        """Raises each concept's column to the best in its subtree."""
        lifted = scores.T.contiguous().clone()
        for parents, children in self._links_upward:
            targets = parents[:, None].expand(-1, lifted.shape[1])
            lifted.scatter_reduce_(0, targets, lifted[children], "amax")
        return lifted.T

    def most_promising(self, scores: Tensor, count: int) -> Tensor:
        """Picks each row's best concepts. The ancestors of each are among them."""
        # The tilt ranks a parent just ahead of the child whose score it took.
        return (self.best_below(scores) - 1e-3 * self.level).topk(min(count, self.size)).indices

    def gold_and_known(
        self, examples: Sequence[Example], concepts: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Marks the concepts that each review has, and those that existed when it was made.

        The columns are the given candidates, or else all concepts.
        """
        labels = self.label_matrix(example.labels for example in examples)
        if concepts is not None:
            labels = labels[np.arange(len(examples))[:, None], concepts.numpy().copy()]
        gold, since = torch.from_numpy(labels.toarray()), self.since
        known = (since if concepts is None else since[concepts]) <= torch.tensor(
            [[each.revision] for each in examples]
        )
        return gold, (known | (gold > 0)).float()
