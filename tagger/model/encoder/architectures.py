"""What differs between families of encoders, for the methods that reach inside one."""

from typing import Any

import torch
from torch import Tensor, nn

from tagger.domain.training.token_budget import POSITIONS
from tagger.errors import InputError
from tagger.model.encoder.bert import read_rows
from tagger.model.encoder.encoder import Encoder

DEBERTA = "deberta-v2"  # DeBERTaV3 has this architecture
TAKE_CLASS_TOKENS = (
    "bert", "camembert", DEBERTA, "distilbert", "electra", "roberta", "xlm-roberta",
)  # fmt: skip


def family(encoder: Encoder) -> str:
    return str(encoder.config.model_type)


def require_class_tokens(encoder: Encoder) -> None:
    """Refuses an encoder whose architecture cannot take class tokens."""
    if family(encoder) not in TAKE_CLASS_TOKENS:
        raise InputError(
            f"Class tokens need one of the architectures {', '.join(TAKE_CLASS_TOKENS)}, and "
            f"{encoder.name} is {family(encoder)}. Choose another encoder or method."
        )


def layer_stack(encoder: Encoder) -> nn.ModuleList:
    if encoder.bert:
        return encoder.bert.layers(0)
    return next(each for each in encoder.network.modules() if isinstance(each, nn.ModuleList))


def _first_position(encoder: Encoder) -> int:
    """Gives the first position id. The RoBERTa family counts from just past its padding token."""
    return int(getattr(getattr(encoder.network, "embeddings", None), "padding_idx", -1)) + 1


def position_count(encoder: Encoder) -> int:
    """Counts the positions that an input to this encoder may use."""
    most = getattr(encoder.config, "max_position_embeddings", POSITIONS)
    return min(POSITIONS, int(most) - _first_position(encoder))


def _distances(encoder: Encoder, positions: Tensor) -> Tensor:
    """Computes the relative distances between positions, in DeBERTa's buckets.

    DeBERTa ignores position ids. It shares a position only if it is given the distances.
    """
    from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

    stack, distances = encoder.network.encoder, positions[:, None] - positions
    if stack.position_buckets > 0:
        distances = make_log_bucket_position(
            distances, stack.position_buckets, stack.max_relative_positions
        )
    return distances.long()


def read_at_positions(
    encoder: Encoder, embedded: Tensor, mask: Tensor, positions: Tensor, types: Tensor
) -> Tensor:
    """Runs the encoder on embeddings under full attention, and gives the last states.

    All rows have the same positions and token types.
    """
    network, rows = encoder.network, (len(embedded), -1)
    inputs = {"inputs_embeds": embedded}
    if getattr(network.config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = types.expand(rows)
    if family(encoder) == DEBERTA:
        states = network.embeddings(**inputs, position_ids=positions.expand(rows), mask=mask)
        output = network.encoder(states, mask.long(), relative_pos=_distances(encoder, positions))
    else:
        # Without a mask, a repeated position would be read as the start of another text.
        position_ids = (positions + _first_position(encoder)).expand(rows)
        output = network(**inputs, position_ids=position_ids, attention_mask=mask.long())
    last: Tensor = output.last_hidden_state
    return last


def read_one_way(
    encoder: Encoder, layer: Any, context: Tensor, mask: Tensor, positions: Tensor, rows: Tensor
) -> Tensor:
    """Runs a layer for some rows of the context, which read all of it."""
    visible = mask[:, None, None]
    if family(encoder) == DEBERTA:
        relative = encoder.network.encoder.get_rel_embedding().float()
        distances = _distances(encoder, positions)
        whole, _ = layer(context, visible, relative_pos=distances, rel_embeddings=relative)
    elif family(encoder) == "distilbert":
        whole = layer(context, torch.where(visible, 0.0, -torch.inf))
    else:
        return read_rows(layer, context, visible, rows)
    updated: Tensor = whole[:, rows]
    return updated
