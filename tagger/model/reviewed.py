"""The reviewed documents, as the quick stage remembers them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.domain.reviews import Example
from tagger.model.hierarchy import Hierarchy
from tagger.model.profiles import Profiles
from tagger.model.term_space import TermSpace
from tagger.model.words import TERM_SLOTS

SHOWN_TITLE_CHARACTERS = 120


@dataclass(frozen=True)
class Review:
    document: str
    title: str
    concepts: np.ndarray  # with their ancestors
    revision: int
    whole: bool  # none of its tags has been retired
    order: int  # a later review has a higher one


class Reviewed:
    """One row a document. After a change, call `settle` before reading it."""

    def __init__(self, hierarchy: Hierarchy, width: int) -> None:
        self.hierarchy = hierarchy
        self.words, self.title_words, self.letters = (TermSpace(TERM_SLOTS) for _ in range(3))
        self.mentions = TermSpace(hierarchy.size)
        self.lead_mentions = self.mentions.counts
        self.vectors = torch.empty(0, 2, width)
        self.sketches: list[np.ndarray] = []
        self.rows_by_sketch: dict[bytes, list[int]] = {}
        self.reviews: list[Review] = []
        self._row_of: dict[str, int] = {}
        self._waiting: list[Profiles] = []
        self._added, self._settled = 0, -1

    def __contains__(self, document: str) -> bool:
        return document in self._row_of

    def add(self, examples: Sequence[Example], new: Profiles | None) -> None:
        """`new` describes, in order, those of the documents that are not here yet."""
        labels = self.hierarchy.label_matrix(example.labels for example in examples)
        for example, concepts in zip(
            examples, np.split(labels.indices, labels.indptr[1:-1]), strict=True
        ):
            title = " ".join((example.text.title or example.text.body[:1000]).split())
            self._added += 1
            row = self._row_of.setdefault(example.id, len(self.reviews))
            self.reviews[row : row + 1] = [
                Review(
                    example.id,
                    title[:SHOWN_TITLE_CHARACTERS],
                    concepts,
                    example.revision,
                    self.hierarchy.index.keys() >= set(example.labels),
                    self._added,
                )
            ]
        self._waiting += [new] if new else []

    def forget(self, documents: Collection[str]) -> None:
        self.settle()
        kept = [row for row, each in enumerate(self.reviews) if each.document not in documents]
        for space in (self.words, self.title_words, self.letters, self.mentions):
            space.keep(kept)
        self.lead_mentions, self.vectors = self.lead_mentions[kept], self.vectors[kept]
        self.reviews = [self.reviews[row] for row in kept]
        self._row_of = {review.document: row for row, review in enumerate(self.reviews)}
        sketches, self.sketches, self.rows_by_sketch = self.sketches, [], {}
        self._add_sketches(sketches[row] for row in kept)
        self._settled = -1

    def _add_sketches(self, sketches: Iterable[np.ndarray]) -> None:
        for sketch in sketches:
            self.rows_by_sketch.setdefault(sketch.tobytes(), []).append(len(self.sketches))
            self.sketches.append(sketch)

    def settle(self) -> bool:
        """Returns whether anything changed."""
        if self._settled == self._added:
            return False
        if new := self._waiting:
            self.words.extend([each.words for each in new])
            self.title_words.extend([each.title_words for each in new])
            self.letters.extend([each.letters for each in new])
            self.mentions.extend([each.mentions for each in new])
            leads = (each.lead_mentions for each in new)
            self.lead_mentions = sparse.vstack([self.lead_mentions, *leads], "csr")
            self.vectors = torch.cat([self.vectors, *(each.vectors for each in new)])
            self._add_sketches(sketch for each in new for sketch in each.sketches)
        self.labels = self.hierarchy.rows_marking([each.concepts for each in self.reviews])
        self.revisions = torch.tensor([each.revision for each in self.reviews], dtype=torch.long)
        self._tallies = self._tally(slice(None))
        self._waiting, self._settled = [], self._added
        return True

    def tallies(self, without: list[int]) -> Tensor:
        """For each concept, the number of reviewed documents that:

        have it; were reviewed while it existed; name it; name and have it; and the last two for
        their opening words alone.
        """
        return self._tallies - self._tally(without) if without else self._tallies

    def _tally(self, rows: list[int] | slice) -> Tensor:
        labels, revisions = self.labels[rows], self.revisions[rows].sort().values
        named = [each[rows].sign() for each in (self.mentions.counts, self.lead_mentions)]
        sums = [labels, *(each for marks in named for each in (marks, marks.multiply(labels)))]
        have, *by_name = (torch.from_numpy(each.sum(axis=0)) for each in sums)
        chances = len(revisions) - torch.searchsorted(revisions, self.hierarchy.since)
        return torch.stack([have, chances, *by_name]).float()
