"""Priberam's five classifiers: linear layers on pooled states, and a GRU down the levels."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from tagger.domain.training.runs import Method
from tagger.model.decision.calibration import UNSCORED
from tagger.model.encoder.encoder import Encoder
from tagger.model.fitting.fine_tuning import Recipe
from tagger.model.methods.published.classifier import (
    ClassifierShape,
    EncoderClassifier,
    start_at_shares,
)
from tagger.model.runtime.hierarchy import Hierarchy


class _Priberam(EncoderClassifier):
    def states(self, inputs: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """Runs the encoder, and gives the last states, zero at padding, and the mask."""
        tokens, mask = self.encoder.pad(inputs)
        with self.encoder.device.mixed_precision():
            states = self.backbone(input_ids=tokens, attention_mask=mask.long()).last_hidden_state
        return states.float() * mask[..., None], mask


def _pooled_states(shape: ClassifierShape) -> int:
    return 1 if shape.method in (Method.LINEAR_CLS, Method.LINEAR_MEAN) else shape.concat_tokens + 2


class Linear(_Priberam):
    """A linear layer on pooled states, which scores the most specific concepts.

    Multi-level also trains on their ancestors.
    """

    RECIPE = Recipe(encoder_rate=1e-4, head_rate=1e-2, batch=8, epochs=20)
    is_end: Tensor

    def __init__(self, shape: ClassifierShape, encoder: Encoder) -> None:
        super().__init__(shape, encoder)
        self.output = nn.Linear(_pooled_states(shape) * encoder.width, shape.tree.size)
        self.register_buffer("is_end", shape.tree.marks(shape.ends), persistent=False)

    @classmethod
    def weights_per_concept(cls, shape: ClassifierShape, width: int) -> int:
        return _pooled_states(shape) * width + 1

    def initialise(self, hierarchy: Hierarchy, shares: Tensor) -> None:
        if not self.shape.published:
            nn.init.zeros_(self.output.weight)
            start_at_shares(self.output.bias, shares)

    def pool(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.shape.method is Method.LINEAR_CLS:
            return states[:, 0]
        apart = _pooled_states(self.shape) - 1
        mean = states[:, apart:].sum(1) / mask[:, apart:].sum(1, keepdim=True).clamp(min=1)
        first = pad(states[:, :apart], (0, 0, 0, max(0, apart - states.shape[1])))
        return torch.cat([first.flatten(1), mean], 1)

    def _logits(self, inputs: Sequence[list[int]]) -> Tensor:
        logits: Tensor = self.output(self.pool(*self.states(inputs)))
        return logits

    def forward(self, inputs: Sequence[list[int]]) -> Tensor:
        return self._logits(inputs).where(self.is_end, UNSCORED)

    def targets(self, gold: Tensor) -> Tensor:
        if self.shape.method is Method.MULTI_LEVEL:
            return gold
        parents, children = self.shape.tree.links.to(gold.device)
        return gold * (torch.zeros_like(gold).index_add(1, parents, gold[:, children]) == 0)

    def loss(self, inputs: Sequence[list[int]], gold: Tensor, known: Tensor) -> Tensor:
        counted = known if self.shape.method is Method.MULTI_LEVEL else known * self.is_end
        return binary_cross_entropy_with_logits(self._logits(inputs), self.targets(gold), counted)


class LinearConcat(Linear):
    # With ten times the inputs, the same rate overshoots.
    RECIPE = replace(Linear.RECIPE, head_rate=3e-3)


class LevelGru(_Priberam):
    """A GRU that goes down the levels.

    From the first marker's state, each step scores the children of the labels so far.
    """

    RECIPE = Recipe(encoder_rate=1e-4, head_rate=1e-2, batch=8, epochs=20)

    def __init__(self, shape: ClassifierShape, encoder: Encoder) -> None:
        super().__init__(shape, encoder)
        size, width = shape.tree.size, encoder.width
        self.start = nn.Parameter(0.02 * torch.randn(width))
        self.labels = nn.Parameter(0.02 * torch.randn(size, width))
        self.cell = nn.GRUCell(width, width)
        self.output = nn.Linear(width, size)  # each level's layer is a block of its rows

    @classmethod
    def weights_per_concept(cls, shape: ClassifierShape, width: int) -> int:
        return 2 * width + 1

    def initialise(self, hierarchy: Hierarchy, shares: Tensor) -> None:
        if not self.shape.published:
            of_parent = shares[hierarchy.first_parent].where(hierarchy.level > 0, 1)
            start_at_shares(self.output.bias, (shares / of_parent).clamp(max=0.5))

    def _decode(self, inputs: Sequence[list[int]], gold: Tensor | None) -> tuple[Tensor, Tensor]:
        """Gives each concept's logit given its parent, and that parent's chance: 0 if unchosen."""
        state, tree = self.states(inputs)[0][:, 0], self.shape.tree
        given, (parents, children) = self.start.expand_as(state), tree.links.to(state.device)
        above = (tree.level == 0).float().to(state.device).repeat(len(state), 1)
        chosen_chance, logits, first = torch.zeros_like(above), [], 0
        for size in tree.level.bincount().tolist():
            level, first = slice(first, first + size), first + size
            state = self.cell(given, state)
            logits.append(state @ self.output.weight[level].T + self.output.bias[level])
            chosen = _choose(logits[-1], above[:, level] > 0) if gold is None else gold[:, level]
            chance = logits[-1].detach().sigmoid() * above[:, level] if gold is None else 1
            chosen_chance[:, level] = chosen * chance
            targets = children.expand(len(state), -1)
            above = above.scatter_reduce(1, targets, chosen_chance[:, parents], "amax")
            given = chosen @ self.labels[level]
        return torch.cat(logits, 1), above

    def forward(self, inputs: Sequence[list[int]]) -> Tensor:
        logits, above = self._decode(inputs, None)
        return (logits.sigmoid() * above).logit(1e-7).where(above > 0, UNSCORED)

    def loss(self, inputs: Sequence[list[int]], gold: Tensor, known: Tensor) -> Tensor:
        logits, above = self._decode(inputs, gold)
        summed = binary_cross_entropy_with_logits(logits, gold, known * above, reduction="sum")
        return summed / len(gold)


def _choose(logits: Tensor, eligible: Tensor) -> Tensor:
    """Picks the concepts more likely than not, or else the best, so a branch reaches a leaf."""
    logits = logits.where(eligible, -torch.inf)
    return (eligible & ((logits > 0) | (logits == logits.amax(1, keepdim=True)))).float()
