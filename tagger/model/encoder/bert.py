"""Encoders like BERT, read straight from their files: importing transformers takes seconds."""

import json
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import layer_norm, scaled_dot_product_attention

FAMILIES = ("bert", "camembert", "roberta", "xlm-roberta")


@dataclass(frozen=True)
class Bert:
    """The configuration and weights of an encoder like BERT."""

    config: SimpleNamespace
    weights: dict[str, Tensor]  # mapped from the file, so only those that are used take memory

    @classmethod
    def find(cls, folder: Path) -> Bert | None:
        """Opens the folder's encoder if it is a usual BERT.

        It gives None for anything else, which transformers then loads, or refuses with the cause.
        """
        try:
            config = SimpleNamespace(**json.loads((folder / "config.json").read_bytes()))
            usual = getattr(config, "position_embedding_type", "absolute"), config.hidden_act
            if config.model_type not in FAMILIES or usual != ("absolute", "gelu"):
                return None
            stored = load_file(folder / "model.safetensors")
            found = cls(config, {_plain_name(name): each for name, each in stored.items()})
            found.embed([[0]])
            found.layers(0)
        except Exception:  # a bad folder fails in many ways, with no common base class
            return None
        return found if (folder / "tokenizer.json").is_file() else None

    @property
    def token_table(self) -> Tensor:
        return self.weights["embeddings.word_embeddings.weight"]

    def embed(self, passages: list[list[int]]) -> Tensor:
        """Computes what enters the first layer. The passages must be equally long."""
        # The RoBERTa family counts positions from just past its padding token.
        first = 0 if self.config.model_type == "bert" else self.config.pad_token_id + 1
        positions, types, scale, shift = (
            self.weights[f"embeddings.{name}"].float()
            for name in (
                "position_embeddings.weight",
                "token_type_embeddings.weight",
                "LayerNorm.weight",
                "LayerNorm.bias",
            )
        )
        words = self.token_table[torch.tensor(passages)]
        sums = words + types[0] + positions[first : first + words.shape[1]]
        return layer_norm(sums, scale.shape, scale, shift, self.config.layer_norm_eps)

    def layers(self, first: int) -> nn.ModuleList:
        """Builds the layers from number `first` on.

        They share their weights with the file, so copy them before training.
        """
        with torch.device("meta"):
            numbers = range(first, self.config.num_hidden_layers)
            layers = nn.ModuleList(_Layer(self.config) for _ in numbers)
        for number, layer in zip(numbers, layers, strict=True):
            own = {
                name: self.weights[f"encoder.layer.{number}.{name}"] for name in layer.state_dict()
            }
            layer.load_state_dict(own, assign=True)
        return layers.eval()


def read_rows(layer: Any, context: Tensor, visible: Tensor | None, rows: Tensor | slice) -> Tensor:
    """Runs a layer for some rows of the context, and spares the work for the others."""
    attention, queries = layer.attention.self, context[:, rows]

    def heads(states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], attention.num_attention_heads, -1).transpose(1, 2)

    read = scaled_dot_product_attention(
        heads(attention.query(queries)),
        heads(attention.key(context)),
        heads(attention.value(context)),
        attn_mask=visible,
    )
    attended = layer.attention.output(read.transpose(1, 2).flatten(2), queries)
    updated: Tensor = layer.output(layer.intermediate(attended), attended)
    return updated


def _plain_name(stored: str) -> str:
    name = stored.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


class _Layer(nn.Module):
    """One BERT layer.

    Its parts have the names of transformers' layer, and those that take input act alike.
    """

    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        width, inner = config.hidden_size, config.intermediate_size
        own: Any = nn.ModuleDict({n: nn.Linear(width, width) for n in ("query", "key", "value")})
        own.num_attention_heads = config.num_attention_heads
        self.attention = nn.ModuleDict({"self": own, "output": _Output(width, config)})
        self.intermediate = nn.Sequential()
        self.intermediate.add_module("dense", nn.Linear(width, inner))
        self.intermediate.add_module("activation", nn.GELU())
        self.output = _Output(inner, config)


class _Output(nn.Module):
    def __init__(self, incoming: int, config: SimpleNamespace) -> None:
        super().__init__()
        self.dense = nn.Linear(incoming, config.hidden_size)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, states: Tensor, skipped: Tensor) -> Tensor:
        normalised: Tensor = self.LayerNorm(self.dropout(self.dense(states)) + skipped)
        return normalised
