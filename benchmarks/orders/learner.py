"""The quick stage of a home, without the home's database."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagger.domain.jobs import JobKind
from tagger.domain.reviews import Example, Side, Split, on_side
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.domain.training.reports import Measures
from tagger.domain.training.runs import Method, TrainingRequest
from tagger.model.artefacts import EncoderIdentity, Model
from tagger.model.context import Encoders, ModelContext
from tagger.model.evaluation.metrics import HitCounts, outcome_of
from tagger.model.method import Run
from tagger.model.quick.term_space import TermSpace
from tagger.model.suggester import Suggester
from tagger.model.training import calibrate, train


class SmallTermSpace(TermSpace):
    """Keeps the cosines among all reviews. With a few hundred, scoring is twice as fast."""

    def extend(self, parts: list[sparse.csr_array]) -> None:
        super().extend(parts)
        self._all = super().kernel(np.arange(self.counts.shape[0]))

    def kernel(self, documents: np.ndarray) -> Tensor:
        rows = torch.from_numpy(documents)
        return self._all.index_select(0, rows).index_select(1, rows)


class Learner:
    def __init__(self, taxonomy: Taxonomy, encoders: Encoders) -> None:
        self.reviews: list[Example] = []
        self._taxonomy, self._encoder = taxonomy, encoders.settings.encoder
        self._bench = ModelContext(taxonomy, encoders, self.reviews)
        self._quick = self._bench.quick(self._encoder)
        self._suggester = Suggester.open(self._bench, Model.starter(self._encoder))
        for name, space in list(vars(self._quick.reviewed).items()):
            if isinstance(space, TermSpace):
                setattr(self._quick.reviewed, name, SmallTermSpace(space.counts.shape[1]))

    def remember(self, examples: Sequence[Example]) -> None:
        self.reviews += examples
        self._quick.remember(examples)

    def train(self) -> None:
        """The new model is always promoted."""
        split = Split(on_side(self.reviews, Side.TRAIN), on_side(self.reviews, Side.TUNE))
        request = TrainingRequest(JobKind.TRAIN, Method.QUICK)
        model = train(
            self._bench, Run(request, split, self._encoder, EncoderIdentity(self._encoder))
        )
        rule = self._suggester.model.thresholds
        (self._suggester,) = calibrate(self._bench, model, split.tune, [rule.mode], rule.selection)

    def suggest(self, examples: Sequence[Example]) -> list[list[Suggestion]]:
        batches = self._bench.batches("Tagging", examples)
        return [tags for _, tags in self._suggester.for_examples(batches, stored=True)]

    def measure(self, examples: Sequence[Example]) -> Measures:
        counts = HitCounts()
        for example, tags in zip(examples, self.suggest(examples), strict=True):
            counts.add(outcome_of(self._taxonomy, example, (t.id for t in tags if t.selected)))
        return counts.measures(self._taxonomy.concepts)
