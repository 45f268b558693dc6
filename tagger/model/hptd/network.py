"""HPTD on a shortlist: class tokens read the text, and each corrects its quick-stage logit."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tagger.domain.training.runs import Ablation
from tagger.domain.training.token_budget import POSITIONS
from tagger.model.encoder.architectures import layer_stack, read_one_way
from tagger.model.encoder.cached import CachedEncoder, EncodedText
from tagger.model.encoder.encoder import Encoder
from tagger.model.hptd.prompts import level_prompts
from tagger.model.hptd.token_head import TokenHead, has_pretrained_head, is_discriminator
from tagger.model.runtime.hierarchy import Hierarchy

SHORTLIST = 24
MAX_LEVELS = 8  # deeper concepts share the last level's position and prompts
BATCH = 16


@dataclass(frozen=True)
class HptdShape:
    """What is needed, beside the encoder, to rebuild a network for its weights."""

    first_layer: int
    train_text: bool
    levels: int
    concepts: list[str]  # those with a learned offset, in the order of its rows
    prompts: int
    without: Sequence[str] = ()
    features: int = 0  # how many of the quick stage's a class token carries


@dataclass(frozen=True)
class NetworkInput:
    text: Tensor  # document, layer, token, width
    text_mask: Tensor
    names: Tensor  # document, class, width
    offset_rows: Tensor
    levels: Tensor
    quick_logits: Tensor
    features: Tensor  # document, class, feature


@dataclass(frozen=True)
class Shortlists:
    """Documents' concepts with what the quick stage says of each.

    It has one row a document and one slot a concept.
    """

    concepts: Tensor
    logits: Tensor
    features: Tensor

    def __getitem__(self, rows: Tensor | slice) -> Shortlists:
        return Shortlists(self.concepts[rows], self.logits[rows], self.features[rows])

    def best(self) -> tuple[Shortlists, Tensor]:
        """Picks each document's most likely concepts, and the slots that they had."""
        slots = self.logits.topk(min(SHORTLIST, self.logits.shape[1])).indices
        parts = self.concepts.gather(1, slots), self.logits.gather(1, slots)
        return Shortlists(*parts, self.features.take_along_dim(slots[..., None], 1)), slots


class Network(nn.Module):
    """Copies of the encoder's top layers, with the prompts, class tokens and head of HPTD."""

    def __init__(self, encoder: Encoder, shape: HptdShape) -> None:
        super().__init__()
        self.shape, self._encoder, width = shape, encoder, encoder.width
        self._shared = Ablation.SHARED_POSITIONS not in shape.without
        self.pretrained_head = has_pretrained_head(encoder, shape.without)
        self.layers = copy.deepcopy(layer_stack(encoder)[shape.first_layer :])
        self.layers.float().cpu().requires_grad_(True)
        self.prompts = nn.Parameter(0.02 * torch.randn(shape.levels, shape.prompts, width))
        self.positions = nn.Embedding(shape.levels + (0 if self._shared else SHORTLIST), width)
        # Row 0 stays zero: it serves the concepts that training never saw.
        self.offsets = nn.Embedding(len(shape.concepts) + 1, width, padding_idx=0)
        self.score_projection = nn.Linear(2, width, bias=False)
        self.feature_projection = None
        if shape.features:
            self.feature_projection = nn.Sequential(
                nn.Linear(shape.features, width), nn.SiLU(), nn.Linear(width, width)
            )
        self.head = TokenHead(encoder)
        self.class_bias = None
        if is_discriminator(encoder) and Ablation.CLASS_BIAS not in shape.without:
            self.class_bias = nn.Embedding(len(shape.concepts) + 1, 1, padding_idx=0)
        self.gain = nn.Parameter(torch.zeros(())) if self.pretrained_head else None
        for silent_at_first in (self.positions, self.offsets, self.head.output, self.class_bias):
            for parameter in silent_at_first.parameters() if silent_at_first else ():
                nn.init.zeros_(parameter)
        nn.init.normal_(self.score_projection.weight, std=0.1)

    def initialise(self, hierarchy: Hierarchy, cached: CachedEncoder) -> None:
        """Gives a new network the starting values that a loaded one does not need."""
        shape = self.shape
        if self.pretrained_head:
            self.head.load_pretrained(self._encoder)
        names = cached.name_states([each.label for each in hierarchy.concepts], shape.first_layer)
        if shape.prompts and Ablation.GAT not in shape.without:
            self.prompts.data[:, 0] = level_prompts(hierarchy, names, shape.levels)
        if Ablation.CLASS_NAMES in shape.without:
            nn.init.normal_(self.offsets.weight[1:], std=float(names.std()))

    def forward(self, batch: NetworkInput) -> Tensor:
        """Computes the correction to each class's logit. It is zero before training."""
        tokens, text = self._tokens(batch), batch.text[:, 0]
        length, count, classes = text.shape[1], tokens.shape[1], batch.names.shape[1]
        mask = torch.cat([batch.text_mask, batch.text_mask.new_ones(tokens.shape[:2])], 1)
        slots = torch.arange(length + count, device=mask.device)
        # Only DeBERTa reads these. The tokens' positions do not depend on the padding.
        positions = slots.where(slots < length, POSITIONS + (not self._shared) * (slots - length))
        for number, layer in enumerate(self.layers[:-1]):
            context = torch.cat([text, tokens], 1)
            tokens = read_one_way(self._encoder, layer, context, mask, positions, slots[length:])
            if self.shape.train_text:
                own = slots[:length]
                text = read_one_way(self._encoder, layer, text, batch.text_mask, own, own)
            else:
                text = batch.text[:, number + 1]
        # The head reads only the classes, and DeBERTa's also the first marker.
        context, read = torch.cat([text, tokens], 1), slots[-classes:]
        if self.head.norm:
            read = torch.cat([slots[:1], read])
        last = read_one_way(self._encoder, self.layers[-1], context, mask, positions, read)
        logits: Tensor = self.head(last[:, -classes:], last[:, :1])
        if self.class_bias:
            logits = logits + self.class_bias(batch.offset_rows)[..., 0]
        return logits if self.gain is None else -self.gain * logits

    def _tokens(self, batch: NetworkInput) -> Tensor:
        """Builds each document's prompts, then its class tokens."""
        levels = self.shape.levels
        ranks = torch.arange(batch.levels.shape[1], device=batch.levels.device)
        names = 0 if Ablation.CLASS_NAMES in self.shape.without else batch.names
        classes = names + self.offsets(batch.offset_rows)
        classes = classes + self.positions(batch.levels if self._shared else levels + ranks)
        score = torch.stack([batch.quick_logits / 4, batch.quick_logits.sigmoid()], 2)
        classes = classes + self.score_projection(score)
        if self.feature_projection:
            classes = classes + self.feature_projection(batch.features)
        prompts = (self.prompts + self.positions.weight[:levels, None]).flatten(0, 1)
        return torch.cat([prompts.expand(len(classes), -1, -1), classes], 1)


def state_layers(encoder: Encoder, first_layer: int, train_text: bool) -> range:
    """Gives the encoder layers whose incoming text states the network reads."""
    return range(first_layer, first_layer + 1 if train_text else encoder.layer_count)


class Hptd:
    """An HPTD network, bound to the present concepts of a taxonomy."""

    def __init__(self, network: Network, hierarchy: Hierarchy, cached: CachedEncoder) -> None:
        self.cached, self._hierarchy, self._device = cached, hierarchy, cached.encoder.device
        self.network = network.to(self._device.where).eval()
        shape = network.shape
        self.state_layers = state_layers(cached.encoder, shape.first_layer, shape.train_text)
        row_of = {id_: row for row, id_ in enumerate(shape.concepts, 1)}
        self._offset_rows = torch.tensor([row_of.get(c.id, 0) for c in hierarchy.concepts])
        self._levels = hierarchy.level.clamp(max=shape.levels - 1)

    def correct(self, encoded: Sequence[EncodedText], lists: Shortlists) -> Tensor:
        """Computes the corrections for one batch of shortlists."""
        concepts = lists.concepts
        states = [r.states.transpose(0, 1) for r in encoded if r.states is not None]
        lengths = torch.tensor([len(each) for each in states])
        labels = [self._hierarchy.concepts[number].label for number in concepts.flatten().tolist()]
        names = self.cached.name_states(labels, self.network.shape.first_layer)
        parts = (
            pad_sequence(states, batch_first=True).transpose(1, 2).float(),
            torch.arange(int(lengths.max())) < lengths[:, None],
            names.view(*concepts.shape, -1),
            self._offset_rows[concepts],
            self._levels[concepts],
            lists.logits,
            lists.features,
        )
        with self._device.mixed_precision():
            correction: Tensor = self.network(
                NetworkInput(*(p.to(self._device.where) for p in parts))
            )
        return correction.cpu()

    @torch.no_grad()
    def corrections(self, encoded: Sequence[EncodedText], candidates: Shortlists) -> Tensor:
        """Computes the corrections for all candidates: zero for those that miss the shortlist."""
        best, slots = candidates.best()

        def correct(rows: list[int]) -> list[Tensor]:
            return list(self.correct([encoded[row] for row in rows], best[torch.tensor(rows)]))

        lengths = [0 if each.states is None else each.states.shape[1] for each in encoded]
        parts = self._device.by_length(correct, lengths)
        return torch.zeros_like(candidates.logits).scatter(1, slots, torch.stack(parts))
