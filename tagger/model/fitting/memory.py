"""Works out beforehand whether training fits in memory."""

from dataclasses import dataclass

from tagger.errors import TooLargeError
from tagger.model.encoder.architectures import DEBERTA, family
from tagger.model.encoder.encoder import Encoder
from tagger.model.runtime.devices import Device

USABLE_SHARE = 0.7
# A trained weight has a gradient, two moments, a best copy and two more while it is saved.
BYTES_PER_TRAINED_WEIGHT = 28
BYTES_PER_STATE = 72  # what a layer keeps for the backward pass, for each token and dimension
BYTES_PER_ATTENTION = 16


@dataclass(frozen=True)
class Footprint:
    """The sizes that decide how much memory a network needs in training."""

    trained_weights: int
    tokens: int  # of the longest input
    layers: int  # that the backward pass goes through
    dropout: bool = False


def documents_at_once(name: str, encoder: Encoder, device: Device, size: Footprint) -> int:
    """Works out how many documents a training step can hold.

    It refuses a network that cannot hold one.
    """
    held = encoder.bert.weights.values() if encoder.bert else encoder.network.parameters()
    frozen = sum(weight.nbytes for weight in held)
    weights = frozen + BYTES_PER_TRAINED_WEIGHT * size.trained_weights
    states = BYTES_PER_STATE * size.tokens * encoder.width * size.layers
    # Fused attention keeps only its mask. These cases keep every head's whole matrix.
    kind = device.where.type
    unfused = family(encoder) == DEBERTA or kind == "mps" or (size.dropout and kind == "cpu")
    heads = encoder.config.num_attention_heads if unfused else 0.25
    attention = int(BYTES_PER_ATTENTION * size.tokens**2 * heads * size.layers)
    usable = int(USABLE_SHARE * device.memory_bytes())
    if weights + states + attention > usable:
        raise TooLargeError(
            f"{name} needs about {_gb(weights + states + attention)} to train on one document: "
            f"{_gb(weights)} for the encoder and {size.trained_weights:,} trained weights + "
            f"{_gb(states)} for {size.tokens:,} tokens in {size.layers} layers + "
            f"{_gb(attention)} for their {size.tokens:,} x {size.tokens:,} attention. It can use "
            f"{_gb(usable)} here. Choose a smaller encoder, or the default hptd."
        )
    return (usable - weights) // (states + attention)


def _gb(size: int) -> str:
    return f"{size / 1e9:,.1f} GB"
