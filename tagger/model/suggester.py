"""Runs a model: texts in, suggestions out."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from tagger.domain.documents import Text
from tagger.domain.suggestions import Suggestion
from tagger.errors import EncoderError
from tagger.model.artefacts import Model
from tagger.model.calibration import Logits
from tagger.model.hptd import Hptd, Network
from tagger.model.quick import DOCUMENTS_AT_ONCE, QuickStage

ALWAYS_LISTED = 10
LISTED_CONFIDENCE = 0.05


class Suggester:
    def __init__(self, model: Model, quick: QuickStage) -> None:
        self.model, self.quick = model, quick
        self._thresholds = model.thresholds.by_concept(quick.hierarchy)
        self._hptd = None
        if model.hptd:
            if model.encoder_digest != quick.reader.encoder.digest:
                raise EncoderError(
                    f"The encoder {model.encoder} has other weights than when this model was "
                    "trained. Put those back, or train a new model."
                )
            network = Network(quick.reader.encoder, model.hptd.shape)
            network.load_state_dict(model.hptd.tensors)
            self._hptd = Hptd(network, quick.hierarchy, quick.reader)

    def logits(self, texts: Sequence[Text], *, stored: bool) -> Iterator[Logits]:
        """Yields a batch at a time.

        A `stored` text is one of the home's documents: its encoding is kept, and it is scored
        without its own review.
        """
        layers = self._hptd.state_layers if self._hptd else ()
        for start in range(0, len(texts), DOCUMENTS_AT_ONCE):
            batch = texts[start : start + DOCUMENTS_AT_ONCE]
            readings = self.quick.reader.read(batch, layers, keep=stored)
            candidates = self.quick.candidates(batch, readings, held_out=stored)
            quick = self.model.combiner.logits(candidates)
            correction = torch.zeros_like(quick)
            if self._hptd:
                correction = self._hptd.corrections(readings, candidates.concepts, quick)
            yield Logits(candidates.concepts, quick, correction)

    def suggest(self, texts: Sequence[Text], *, stored: bool = False) -> list[list[Suggestion]]:
        """For each text, the most confident first; nothing for an empty one."""
        suggestions: list[list[Suggestion]] = []
        for logits in self.logits(texts, stored=stored):
            confidences = self.model.calibration.confidences(logits, self.quick.hierarchy)
            suggestions += map(self._listed, logits.concepts, confidences)
        return [[] if t.is_empty else found for t, found in zip(texts, suggestions, strict=True)]

    def _listed(self, numbers: Tensor, confidences: Tensor) -> list[Suggestion]:
        hierarchy = self.quick.hierarchy
        passed = numbers[confidences >= self._thresholds[numbers]].tolist()
        selected = hierarchy.taxonomy.with_ancestors(hierarchy.concepts[n].id for n in passed)
        # On equal confidence the lower number, and so the parent, comes first.
        ranked = sorted(zip((-confidences).tolist(), numbers.tolist(), strict=True))
        return [
            Suggestion(concept.id, concept.label, round(-negated, 4), concept.id in selected)
            for rank, (negated, number) in enumerate(ranked)
            if rank < ALWAYS_LISTED or -negated >= LISTED_CONFIDENCE
            for concept in [hierarchy.concepts[number]]
        ]
