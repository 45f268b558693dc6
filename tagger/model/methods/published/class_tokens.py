"""HPTD as published, and DPT: every class is an input token, and attention runs both ways."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tagger.domain.training.runs import Ablation, Method
from tagger.domain.training.token_budget import LEAST_TEXT, TokenBudget
from tagger.errors import TooLargeError
from tagger.model.encoder.architectures import (
    DEBERTA,
    family,
    position_count,
    read_at_positions,
    require_class_tokens,
)
from tagger.model.encoder.encoder import Encoder
from tagger.model.fitting.fine_tuning import Recipe
from tagger.model.hptd.prompts import level_prompts
from tagger.model.hptd.token_head import TokenHead, has_pretrained_head, refuse_idle_ablations
from tagger.model.methods.published.classifier import (
    ClassifierShape,
    EncoderClassifier,
    start_at_shares,
)
from tagger.model.runtime.hierarchy import Hierarchy


def _shares_positions(shape: ClassifierShape) -> bool:
    return shape.method is not Method.DPT and Ablation.SHARED_POSITIONS not in shape.without


class ClassTokens(EncoderClassifier):
    RECIPE = Recipe(encoder_rate=1e-4, head_rate=1e-3, batch=4, epochs=20)
    TRAINS_INPUT_TOKENS = True
    order: Tensor
    positions: Tensor
    class_slots: Tensor

    def __init__(self, shape: ClassifierShape, encoder: Encoder) -> None:
        super().__init__(shape, encoder)
        refuse_idle_ablations(
            encoder, {Ablation.PRETRAINED_HEAD} & set(map(Ablation, shape.without))
        )
        tree, width = shape.tree, self.backbone.get_input_embeddings().embedding_dim
        self.prompts = nn.Parameter(0.02 * torch.randn(tree.levels, shape.prompts, width))
        self.classes = nn.Parameter(0.02 * torch.randn(tree.size, width))
        self.head = TokenHead(encoder)
        biased = Ablation.CLASS_BIAS not in shape.without
        self.class_bias = nn.Parameter(torch.zeros(tree.size), requires_grad=biased)
        # The authors' DeBERTa drops the position ids, and relative positions permit the length.
        shared = _shares_positions(shape) and not (shape.published and family(encoder) == DEBERTA)
        self._lay_out(shared)

    @classmethod
    def room(cls, shape: ClassifierShape, encoder: Encoder) -> int:
        require_class_tokens(encoder)
        tree, shared = shape.tree, _shares_positions(shape)
        budget = TokenBudget(tree.levels, tree.size, shape.prompts, shared, position_count(encoder))
        if budget.text < LEAST_TEXT:
            advice = "Use fewer prompts." if shared else "HPTD's shared positions avoid this."
            raise TooLargeError(
                f"With {tree.size:,} concepts, {shape.method} leaves no room for text: "
                f"{budget.arithmetic}, and it needs {LEAST_TEXT}. {advice}"
            )
        return budget.text

    @classmethod
    def added_tokens(cls, shape: ClassifierShape) -> int:
        return shape.tree.levels * shape.prompts + shape.tree.size + 1

    @classmethod
    def weights_per_concept(cls, shape: ClassifierShape, width: int) -> int:
        return width + 1

    def length(self, document: list[int]) -> int:
        return len(document) + len(self.order)

    def _lay_out(self, shared: bool) -> None:
        """Orders what follows the text: each level's prompts and classes, then an end marker."""
        tree, prompts = self.shape.tree, self.shape.prompts
        prompt_levels = torch.arange(tree.levels).repeat_interleave(prompts)
        # A place is a token's position among those after the text, if classes share theirs.
        places = torch.cat(
            [
                torch.arange(len(prompt_levels)) + prompt_levels,
                tree.level * (prompts + 1) + prompts,
                torch.tensor([tree.levels * (prompts + 1)]),
            ]
        )
        places, order = places.sort(stable=True)
        buffers = {
            "order": order,
            "positions": self.text_room + (places if shared else torch.arange(len(places))),
            "class_slots": order.argsort()[len(prompt_levels) : -1],
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    @torch.no_grad()
    def initialise(self, hierarchy: Hierarchy, shares: Tensor) -> None:
        shape, embeddings = self.shape, self.backbone.get_input_embeddings().weight.cpu()
        tokens = self.encoder.tokenize([concept.label for concept in hierarchy.concepts])
        names = torch.stack([embeddings[each or self.encoder.end].mean(0) for each in tokens])
        if Ablation.CLASS_NAMES not in shape.without:
            self.classes.copy_(names)
        if shape.prompts and Ablation.GAT not in shape.without:
            first = level_prompts(hierarchy, names, hierarchy.levels, published=shape.published)
            self.prompts[:, 0] = first
        if has_pretrained_head(self.encoder, shape.without):
            self.head.load_pretrained(self.encoder)
        elif not shape.published:
            start_at_shares(self.head.output.bias, 1 - shares.mean())

    def layout(self, inputs: Sequence[list[int]]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Builds the embeddings, mask, positions and token types of a batch.

        Padding ends at the longest text.
        """
        tokens, mask = self.encoder.pad(inputs)
        embed = self.backbone.get_input_embeddings()
        end = embed(tokens.new_tensor(self.encoder.end))
        added = torch.cat([self.prompts.flatten(0, 1), self.classes, end])[self.order]
        of_text = torch.arange(tokens.shape[1], device=tokens.device)
        return (
            torch.cat([embed(tokens), added.expand(len(tokens), -1, -1)], 1),
            torch.cat([mask, mask.new_ones(len(tokens), len(added))], 1),
            torch.cat([of_text, self.positions]),
            torch.cat([torch.zeros_like(of_text), torch.ones_like(self.positions)]),
        )

    def forward(self, inputs: Sequence[list[int]]) -> Tensor:
        with self.encoder.device.mixed_precision():
            states = read_at_positions(self.encoder, *self.layout(inputs))
            classes = states[:, -len(self.order) :][:, self.class_slots]
            replaced: Tensor = self.head(classes, states[:, :1])
        return -(replaced + self.class_bias)
