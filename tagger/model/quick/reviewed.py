"""The reviewed documents, as the quick stage remembers them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.domain.reviews import Example
from tagger.model.quick.copies import CopyIndex
from tagger.model.quick.profiles import Profiles
from tagger.model.quick.term_space import TermSpace
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.model.text.stems import TERM_SLOTS

SHOWN_TITLE_CHARACTERS = 120


@dataclass(frozen=True)
class RememberedReview:
    document: str
    title: str
    concepts: np.ndarray  # with their ancestors
    revision: int
    whole: bool  # none of its tags has been retired
    order: int  # a later review has a higher one


class RememberedReviews:
    """The profiles and tags of the reviewed documents, with one row a document.

    After a change, call `settle` before reading it.
    """

    def __init__(self, hierarchy: Hierarchy, width: int) -> None:
        self.hierarchy = hierarchy
        self.words, self.title_words, self.letters = (TermSpace(TERM_SLOTS) for _ in range(3))
        self.mentions = TermSpace(hierarchy.size)
        self.lead_mentions = self.mentions.counts
        self.vectors = torch.empty(0, 2, width)
        self.sketches: list[np.ndarray] = []
        self.reviews: list[RememberedReview] = []
        self._row_of: dict[str, int] = {}
        self._waiting: list[Profiles] = []
        self._added, self._settled = 0, -1

    def __contains__(self, document: str) -> bool:
        return document in self._row_of

    def add(self, examples: Sequence[Example], new: Profiles | None) -> None:
        """Adds reviews, each in place of any earlier one of its document.

        `new` describes, in order, those of the documents that are not here yet.
        """
        labels = self.hierarchy.label_matrix(example.labels for example in examples)
        for example, (start, end) in zip(examples, pairwise(labels.indptr), strict=True):
            title = " ".join((example.text.title or example.text.body[:1000]).split())
            self._added += 1
            row = self._row_of.setdefault(example.id, len(self.reviews))
            self.reviews[row : row + 1] = [
                RememberedReview(
                    example.id,
                    title[:SHOWN_TITLE_CHARACTERS],
                    labels.indices[start:end],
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
        self.sketches = [self.sketches[row] for row in kept]
        self._settled = -1

    def settle(self) -> bool:
        """Brings the indexes and counts up to date, and returns whether anything changed."""
        if self._settled == self._added:
            return False
        if new := self._waiting:
            for kind in ("words", "title_words", "letters", "mentions"):
                getattr(self, kind).extend([getattr(each, kind) for each in new])
            leads = (each.lead_mentions for each in new)
            self.lead_mentions = sparse.vstack([self.lead_mentions, *leads], "csr")
            self.vectors = torch.cat([self.vectors, *(each.vectors for each in new)])
            self.sketches += [sketch for each in new for sketch in each.sketches]
        self._copies = CopyIndex(self.sketches)
        self.labels = self.hierarchy.rows_marking([each.concepts for each in self.reviews])
        self._revisions = np.array([each.revision for each in self.reviews], int)
        named = [each.sign() for each in (self.mentions.counts, self.lead_mentions)]
        marks = [each for some in named for each in (some, some.multiply(self.labels).tocsr())]
        self._marks = [(each, torch.from_numpy(each.sum(axis=0))) for each in (self.labels, *marks)]
        older = np.sort(self._revisions).searchsorted(self.hierarchy.since.numpy())
        self._chances = len(self.reviews) - torch.from_numpy(older)
        self._waiting, self._settled = [], self._added
        return True

    def copies_of(self, sketch: np.ndarray) -> list[int]:
        """Lists the rows of a text's copies: the same text first, then the latest review.

        A correction thus overrules an earlier copy's review.
        """
        return [
            row
            for rows in self._copies.find(sketch)
            for row in sorted(rows, key=lambda row: -self.reviews[row].order)
        ]

    def examples(self, barred: sparse.csr_array) -> Tensor:
        """Counts, for each row of barred reviews, how many of the others have each concept."""
        labels, sums = self._marks[0]
        return sums - torch.from_numpy((barred @ labels).toarray())

    def tallies(self, barred: sparse.csr_array, concepts: Tensor) -> list[Tensor]:
        """Counts five kinds of other review, for each row of barred reviews and of concepts.

        They are those that were made while the concept existed; that name it; that name and have
        it; and the last two for their opening words alone.
        """
        rows, reviews = barred.nonzero()
        existed = self.hierarchy.since[concepts[rows]].numpy() <= self._revisions[reviews, None]
        tallies = [self._chances[concepts], *(sums[concepts] for _, sums in self._marks[1:])]
        if len(rows):
            pairs = reviews[:, None], concepts.numpy()[rows]
            own = [existed, *(marks[pairs].toarray() for marks, _ in self._marks[1:])]
            for tally, counted in zip(tallies, own, strict=True):
                np.subtract.at(tally.numpy(), rows, counted)
        return [tally.float() for tally in tallies]
