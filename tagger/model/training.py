"""Makes a new model from reviews: the combiner, then HPTD, then calibration and thresholds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from tagger.domain.progress import Progress
from tagger.domain.reviews import Example, Side
from tagger.domain.training import Method, ThresholdMode
from tagger.model.artefacts import HptdWeights, Model
from tagger.model.calibration import Calibration, Logits
from tagger.model.evaluation import Outcome
from tagger.model.fine_tuning import Shortlists, fine_tune, new_network
from tagger.model.hierarchy import Hierarchy
from tagger.model.hptd import Hptd, first_trained_layer, state_layers
from tagger.model.quick import DOCUMENTS_AT_ONCE, Candidates, QuickStage
from tagger.model.suggester import Suggester
from tagger.model.thresholds import Thresholds, tune_thresholds

# The newest reviews of each side that a run uses. All reviews serve as neighbours.
MOST_USED = {Side.TRAIN: 8000, Side.TUNE: 1000, Side.JUDGE: 1000}
EARLY_STOPPING_REVIEWS = 400


class Trainer:
    def __init__(self, quick: QuickStage, examples: Sequence[Example], progress: Progress) -> None:
        self._quick, self._examples, self._progress = quick, examples, progress
        self._sides = {
            side: [example for example in examples if example.side is side][-most:]
            for side, most in MOST_USED.items()
        }
        self._remembered = False

    def train(self, method: Method, minutes: float, layers: int | None) -> Model:
        """The result is not yet calibrated. HPTD needs a review to train on and one to tune on."""
        reader, hierarchy = self._quick.reader, self._quick.hierarchy
        train, tune = self._sides[Side.TRAIN], self._sides[Side.TUNE][-EARLY_STOPPING_REVIEWS:]
        with_hptd = method is Method.HPTD and train and tune
        if with_hptd:
            first_layer, train_text = first_trained_layer(reader.encoder, layers), layers is None
            states = state_layers(reader.encoder, first_layer, train_text)
            held_out = self._sides[Side.TUNE] + self._sides[Side.JUDGE]
            most = max(1000, reader.state_capacity(states) - len(held_out))
            # Asking for states now saves encoding these documents a second time.
            for batch in self._batches("Encoding reviewed documents", train[-most:] + held_out):
                reader.read([example.text for example in batch], states)
        self._remember()
        model = Model(reader.encoder.name, reader.encoder.digest)
        if not train:
            return model
        candidates = self._candidates(train)
        targets = gold_and_known(hierarchy, train, candidates.concepts)
        model = replace(model, combiner=model.combiner.fitted(candidates, *targets, self._progress))
        if not with_hptd:
            return model
        lists = self._shortlists(model, train[-most:], candidates[torch.arange(len(train))[-most:]])
        tune_lists = self._shortlists(model, tune, self._candidates(tune))
        self._progress("Preparing class tokens", 0, 0)
        network = new_network(hierarchy, reader, lists, first_layer, train_text)
        hptd = Hptd(network, hierarchy, reader)
        fine_tune(hptd, reader, lists, tune_lists, minutes, self._progress)
        tensors = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
        return replace(model, hptd=HptdWeights(network.shape, tensors))

    def calibrate(self, model: Model, mode: ThresholdMode) -> Model:
        tune, hierarchy = self._sides[Side.TUNE], self._quick.hierarchy
        if not tune:
            return replace(model, thresholds=Thresholds.untuned(mode))
        self._remember()
        suggester = Suggester(model, self._quick)
        parts = [
            logits
            for batch in self._batches("Calibrating", tune)
            for logits in suggester.logits([example.text for example in batch], stored=True)
        ]
        logits = Logits.join(parts)
        gold, known = gold_and_known(hierarchy, tune, logits.concepts)
        calibration = Calibration.fit(logits, gold, known)
        confidences = torch.cat([calibration.confidences(part, hierarchy) for part in parts])
        thresholds = tune_thresholds(mode, hierarchy, logits.concepts, confidences, gold, known)
        return replace(model, calibration=calibration, thresholds=thresholds)

    def outcomes(self, model: Model, stage: str) -> list[Outcome]:
        """What the model makes of the reviews that judge a promotion."""
        self._remember()
        suggester, taxonomy = Suggester(model, self._quick), self._quick.hierarchy.taxonomy
        outcomes = []
        for batch in self._batches(stage, self._sides[Side.JUDGE]):
            suggested = suggester.suggest([example.text for example in batch], stored=True)
            for example, suggestions in zip(batch, suggested, strict=True):
                selected = [taxonomy.concepts[each.id] for each in suggestions if each.selected]
                known = {concept.id for concept in selected if concept.since <= example.revision}
                outcomes.append(Outcome(known, taxonomy.with_ancestors(example.labels)))
        return outcomes

    def _remember(self) -> None:
        if not self._remembered:
            for batch in self._batches("Indexing reviewed documents", self._examples):
                self._quick.remember(batch)
            self._remembered = True

    def _batches(self, stage: str, examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
        for start in range(0, len(examples), DOCUMENTS_AT_ONCE):
            self._progress(stage, start, len(examples))
            yield examples[start : start + DOCUMENTS_AT_ONCE]

    def _candidates(self, examples: Sequence[Example]) -> Candidates:
        parts = []
        for batch in self._batches("Gathering evidence", examples):
            texts = [example.text for example in batch]
            parts.append(
                self._quick.candidates(texts, self._quick.reader.read(texts), held_out=True)
            )
        return Candidates.join(parts)

    def _shortlists(
        self, model: Model, examples: Sequence[Example], candidates: Candidates
    ) -> Shortlists:
        texts, logits = [example.text for example in examples], model.combiner.logits(candidates)
        targets = gold_and_known(self._quick.hierarchy, examples, candidates.concepts)
        return Shortlists.of(texts, candidates.concepts, logits, *targets)


def gold_and_known(
    hierarchy: Hierarchy, examples: Sequence[Example], concepts: Tensor
) -> tuple[Tensor, Tensor]:
    """For each candidate: whether the review chose it, and whether the review speaks of it."""
    labels = hierarchy.label_matrix(example.labels for example in examples)
    rows = np.arange(len(examples))[:, None]
    gold = torch.from_numpy(labels[rows, concepts.numpy().copy()].toarray())
    known = hierarchy.known([example.revision for example in examples], concepts)
    return gold, (known | (gold > 0)).float()
