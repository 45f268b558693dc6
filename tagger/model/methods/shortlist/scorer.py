"""Scores texts by the methods fast, quick and hptd: the quick stage, and HPTD on its shortlist."""

from collections.abc import Sequence
from typing import Self

import torch

from tagger.domain.documents import Text
from tagger.model.artefacts import Model
from tagger.model.context import ModelContext
from tagger.model.decision.calibration import Logits
from tagger.model.hptd.network import Hptd, HptdShape, Network, Shortlists
from tagger.model.method import Scored, Scorer
from tagger.model.quick.combiner import Combiner
from tagger.model.quick.explanation import explain
from tagger.model.quick.features import Candidates
from tagger.model.quick.stage import QuickStage


class ShortlistScorer(Scorer):
    def __init__(self, quick: QuickStage, combiner: Combiner, hptd: Hptd | None) -> None:
        self._quick, self._combiner, self._hptd = quick, combiner, hptd
        self._default = Combiner.default()
        self.ends = quick.hierarchy.child_count == 0

    @classmethod
    def open(cls, context: ModelContext, model: Model) -> Self:
        assert model.combiner is not None
        hptd = None
        if model.network:
            cached = context.encoders.load(model.encoder.name)
            model.encoder.check(cached.encoder)
            network = Network(cached.encoder, HptdShape(**model.network.shape))
            network.load_state_dict(model.network.tensors)
            hptd = Hptd(network, context.hierarchy, cached)
        return cls(context.quick(*model.quick_stage), model.combiner, hptd)

    def score(self, texts: Sequence[Text], *, stored: bool, held_out: bool) -> Scored:
        hptd, cached = self._hptd, self._quick.cached
        for_hptd = hptd.cached.encode(texts, hptd.state_layers, keep=stored) if hptd else []
        encoded = for_hptd if hptd and hptd.cached is cached else cached.encode(texts, keep=stored)
        findings = self._quick.find(texts, encoded, stored=stored, held_out=held_out)
        found = findings.candidates
        lists = as_shortlists(found, self._combiner)
        correction = hptd.corrections(for_hptd, lists) if hptd else torch.zeros_like(lists.logits)
        base = lists.logits
        # Reviews cannot have taught much about a concept that came after most of them.
        if found.novelty.any():
            base = base.lerp(self._default.logits(found), found.novelty)
        return Scored(
            Logits(found.concepts, base, correction * (1 - found.novelty), found.copied),
            lambda row, concepts: explain(
                self._quick, texts[row], findings.neighbourhoods[row], concepts
            ),
        )


def as_shortlists(found: Candidates, combiner: Combiner) -> Shortlists:
    return Shortlists(found.concepts, combiner.logits(found), combiner.standardised(found))
