"""What the quick stage compares documents by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.domain.copies import sketch
from tagger.domain.documents import WORD, Text
from tagger.model.names import NameEvidence
from tagger.model.prose import prose
from tagger.model.reader import Reading
from tagger.model.words import letter_runs, stem, term_counts

TITLE_REPEATS = 2
TITLE_WORDS = 25  # of the opening, which stands in for a missing title
LEAD_WORDS = 40


@dataclass(frozen=True)
class Wording:
    """A text's words or stems."""

    title: list[str]
    body: list[str]

    @classmethod
    def of(cls, text: Text) -> "Wording":
        return cls(WORD.findall(text.title), [word for each in prose(text) for word in each.words])

    def stemmed(self) -> "Wording":
        return Wording(list(map(stem, self.title)), list(map(stem, self.body)))

    @property
    def whole(self) -> list[str]:
        return self.title * TITLE_REPEATS + self.body

    @property
    def heading(self) -> list[str]:
        return self.title or self.body[:TITLE_WORDS]

    @property
    def lead(self) -> list[str]:
        return (self.title + self.body[:LEAD_WORDS])[:LEAD_WORDS]


@dataclass(frozen=True)
class Profiles:
    """One row a document."""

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
        cls,
        texts: Sequence[Text],
        readings: Sequence[Reading],
        names: NameEvidence,
        own: Sequence[Wording],
        translated: Sequence[Wording],
    ) -> "Profiles":
        """For a text in a language of the reviews, both wordings are the same."""
        stems = [wording.stemmed() for wording in translated]
        whole = [each.whole for each in stems]
        # A name counts as written or as translated, since a taxonomy may have either language.
        foreign = [
            Wording([], []) if written is other else written.stemmed()
            for written, other in zip(own, translated, strict=True)
        ]
        return cls(
            term_counts(whole),
            term_counts(each.heading for each in stems),
            letter_runs(whole),
            names.mentions(whole).maximum(names.mentions(each.whole for each in foreign)),
            names.mentions(e.lead for e in stems).maximum(names.mentions(e.lead for e in foreign)),
            torch.stack([reading.vectors for reading in readings]),
            torch.tensor([float(len(each.whole)) for each in own]),
            [np.array(sketch(text), np.uint32) for text in texts],
        )
