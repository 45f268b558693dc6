"""HPTD on a shortlist: class tokens read the text, and each corrects its quick-stage logit."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from tagger.errors import TaggerError
from tagger.model.encoder import Encoder
from tagger.model.hierarchy import Hierarchy
from tagger.model.reader import Reader, Reading

SHORTLIST = 24
PROMPTS_PER_LEVEL = 4
MAX_LEVELS = 8  # deeper concepts share the last level's position and prompts
BATCH = 16
ARCHITECTURES = ("bert", "camembert", "roberta", "xlm-roberta")


@dataclass(frozen=True)
class Shape:
    """What is needed, beside the encoder, to rebuild a network for its weights."""

    first_layer: int
    train_text: bool
    levels: int
    concepts: list[str]  # those with a learned offset, in the order of its rows


@dataclass(frozen=True)
class Batch:
    text: Tensor  # document, layer, token, width
    text_mask: Tensor
    names: Tensor  # document, class, width
    offset_rows: Tensor
    levels: Tensor
    quick_logits: Tensor


class Network(nn.Module):
    def __init__(self, encoder: Encoder, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, encoder.width
        self.layers = copy.deepcopy(encoder.network.encoder.layer[shape.first_layer :])
        self.layers.float().cpu().requires_grad_(True)
        self.prompts = nn.Parameter(0.02 * torch.randn(shape.levels, PROMPTS_PER_LEVEL, width))
        self.positions = nn.Embedding(shape.levels, width)
        # Row 0 stays zero: it serves the concepts that training never saw.
        self.offsets = nn.Embedding(len(shape.concepts) + 1, width, padding_idx=0)
        self.score_projection = nn.Linear(2, width, bias=False)
        self.hidden = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.output = nn.Linear(width, 1)
        for silent_at_first in (self.positions, self.offsets, self.output):
            for parameter in silent_at_first.parameters():
                nn.init.zeros_(parameter)
        nn.init.normal_(self.score_projection.weight, std=0.1)

    def forward(self, batch: Batch) -> Tensor:
        """The correction to each class's logit. It is zero before training."""
        score = torch.stack([batch.quick_logits / 4, batch.quick_logits.sigmoid()], 2)
        classes = batch.names + self.offsets(batch.offset_rows) + self.positions(batch.levels)
        classes = classes + self.score_projection(score)
        prompts = (self.prompts + self.positions.weight[:, None]).flatten(0, 1)
        tokens = torch.cat([prompts.expand(len(classes), -1, -1), classes], 1)
        mask = torch.cat([batch.text_mask, batch.text_mask.new_ones(tokens.shape[:2])], 1)
        text = batch.text[:, 0]
        for number, layer in enumerate(self.layers):
            last = number == len(self.layers) - 1
            context = torch.cat([text, tokens], 1)
            # Nothing reads the prompts after the last layer, so it need not update them.
            tokens = _attend(layer, tokens[:, len(prompts) :] if last else tokens, context, mask)
            if not last and self.shape.train_text:
                text = _attend(layer, text, text, batch.text_mask)
            elif not last:
                text = batch.text[:, number + 1]
        correction: Tensor = self.output(self.hidden(tokens))[..., 0].float()
        return correction


def _attend(layer: Any, queries: Tensor, context: Tensor, mask: Tensor) -> Tensor:
    """Runs a BERT layer one way: the queries read the context, which stays as it is."""
    attention = layer.attention.self

    def heads(states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], attention.num_attention_heads, -1).transpose(1, 2)

    read = scaled_dot_product_attention(
        heads(attention.query(queries)),
        heads(attention.key(context)),
        heads(attention.value(context)),
        attn_mask=mask[:, None, None],
    )
    attended = layer.attention.output(read.transpose(1, 2).flatten(2), queries)
    updated: Tensor = layer.output(layer.intermediate(attended), attended)
    return updated


def first_trained_layer(encoder: Encoder, layers: int | None) -> int:
    architecture = encoder.network.config.model_type
    if architecture not in ARCHITECTURES:
        raise TaggerError(
            f"HPTD runs on {', '.join(ARCHITECTURES)} encoders, and {encoder.name} is "
            f"{architecture}. Choose another encoder, or the quick method."
        )
    return 0 if layers is None else max(0, encoder.layer_count - layers)


def state_layers(encoder: Encoder, first_layer: int, train_text: bool) -> range:
    """The encoder layers whose incoming text states the network reads."""
    return range(first_layer, first_layer + 1 if train_text else encoder.layer_count)


def shortlist(quick_logits: Tensor) -> Tensor:
    """The slots of each document's best candidates."""
    return quick_logits.topk(min(SHORTLIST, quick_logits.shape[1])).indices


class Hptd:
    """A network, bound to the present concepts of a taxonomy."""

    def __init__(self, network: Network, hierarchy: Hierarchy, reader: Reader) -> None:
        self._reader, self._hierarchy, self._device = reader, hierarchy, reader.encoder.device
        self.network = network.to(self._device.where).eval()
        shape = network.shape
        self.state_layers = state_layers(reader.encoder, shape.first_layer, shape.train_text)
        row_of = {id_: row for row, id_ in enumerate(shape.concepts, 1)}
        self._offset_rows = torch.tensor([row_of.get(c.id, 0) for c in hierarchy.concepts])
        self._levels = hierarchy.level.clamp(max=shape.levels - 1)

    def correct(self, readings: Sequence[Reading], concepts: Tensor, logits: Tensor) -> Tensor:
        """Corrections for one batch of shortlists."""
        states = [r.states.transpose(0, 1) for r in readings if r.states is not None]
        lengths = torch.tensor([len(each) for each in states])
        labels = [self._hierarchy.concepts[number].label for number in concepts.flatten().tolist()]
        names = self._reader.name_states(labels, self.network.shape.first_layer)
        parts = (
            pad_sequence(states, batch_first=True).transpose(1, 2).float(),
            torch.arange(int(lengths.max())) < lengths[:, None],
            names.view(*concepts.shape, -1),
            self._offset_rows[concepts],
            self._levels[concepts],
            logits,
        )
        with self._device.mixed_precision():
            correction: Tensor = self.network(Batch(*(p.to(self._device.where) for p in parts)))
        return correction.cpu()

    @torch.no_grad()
    def corrections(self, readings: Sequence[Reading], concepts: Tensor, logits: Tensor) -> Tensor:
        """Corrections for all candidates: zero for those that miss the shortlist."""
        slots = shortlist(logits)
        best = concepts.gather(1, slots).split(BATCH), logits.gather(1, slots).split(BATCH)
        parts = [
            self.correct(readings[number * BATCH : (number + 1) * BATCH], *batch)
            for number, batch in enumerate(zip(*best, strict=True))
        ]
        return torch.zeros_like(logits).scatter(1, slots, torch.cat(parts))
