"""Scores texts with any of the published networks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import torch
from torch import Tensor, nn

from tagger.domain.documents import Text
from tagger.domain.tagging.suggestions import WeightedSentence
from tagger.domain.training.runs import Method
from tagger.model.artefacts import Model
from tagger.model.context import ModelContext
from tagger.model.decision.calibration import UNSCORED, Logits
from tagger.model.encoder.encoder import Encoder
from tagger.model.method import Scored, Scorer
from tagger.model.methods.published.class_tokens import ClassTokens
from tagger.model.methods.published.classifier import Classifier, ClassifierShape, EncoderClassifier
from tagger.model.methods.published.han import Han
from tagger.model.methods.published.priberam import LevelGru, Linear, LinearConcat
from tagger.model.quick.features import CANDIDATES

ON_ENCODERS: dict[Method, type[EncoderClassifier]] = {
    Method.HPTD_PAPER: ClassTokens,
    Method.DPT: ClassTokens,
    Method.LINEAR_CLS: Linear,
    Method.LINEAR_MEAN: Linear,
    Method.LINEAR_CONCAT: LinearConcat,
    Method.MULTI_LEVEL: LinearConcat,
    Method.GRU_CLS: LevelGru,
}


class PublishedScorer(Scorer):
    def __init__(self, network: Classifier, context: ModelContext) -> None:
        self.network, self._hierarchy = network.to(context.device.where).eval(), context.hierarchy
        self._device, tree = context.device, network.shape.tree
        # A concept that was added since the training reads a last column, which is unscored.
        ids = [concept.id for concept in context.hierarchy.concepts]
        self._columns = torch.tensor([tree.index.get(id_, tree.size) for id_ in ids])
        self.ends = context.hierarchy.marks(network.shape.ends)

    @classmethod
    def open(cls, context: ModelContext, model: Model) -> Self:
        assert model.network is not None
        shape = replace(ClassifierShape(**model.network.shape), method=model.method)
        network: Classifier
        if model.method is Method.HAN:
            network = Han(shape)
        else:
            encoder = Encoder(model.encoder.name, context.device, context.progress)
            model.encoder.check(encoder)
            network = ON_ENCODERS[model.method](shape, encoder)
        # The weights that are not saved are the encoder's frozen ones.
        network.load_state_dict(network.state_dict() | model.network.tensors)
        return cls(network, context)

    def score(self, texts: Sequence[Text], *, stored: bool, held_out: bool) -> Scored:
        own = self.all_logits(self.network.read(texts))
        logits = nn.functional.pad(own, (0, 1), value=UNSCORED)[:, self._columns]
        concepts = self._hierarchy.most_promising(logits.clamp(min=-100), CANDIDATES)
        nothing = torch.zeros(concepts.shape)
        return Scored(Logits(concepts, logits.gather(1, concepts), nothing, nothing))

    def sentences(self, text: Text) -> list[WeightedSentence]:
        return self.network.evidence(text)

    @torch.no_grad()
    def all_logits(self, inputs: Sequence[Any]) -> Tensor:
        """Computes each input's logits for all the concepts that the network was trained on."""

        def score(rows: list[int]) -> list[Tensor]:
            return list(self.network([inputs[row] for row in rows]).float().cpu())

        return torch.stack(self._device.by_length(score, list(map(self.network.length, inputs))))
