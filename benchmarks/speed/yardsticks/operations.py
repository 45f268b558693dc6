"""The useful operations of tagging: the encoder's products, on the tokens that Tagger reads."""

from collections.abc import Iterable, Sequence

from torch import nn
from transformers import PreTrainedModel

from tagger.domain.documents import Text
from tagger.model.encoder.encoder import Encoder
from tagger.model.encoder.passages import choose_passages
from tagger.model.runtime.devices import choose_device

MARKERS = 2


def lengths_read(encoder_name: str, texts: Sequence[Text]) -> list[int]:
    """Of each sequence that goes through the encoder, without padding."""
    encoder = Encoder(encoder_name, choose_device("cpu"))
    chosen = (choose_passages(encoder, text) for text in texts)
    return [len(part) + MARKERS for each in chosen for part in (each.title, *each.body) if part]


def encoder_operations(network: PreTrainedModel, lengths: Iterable[int]) -> int:
    """Each token meets every dense weight, and twice every other token. A multiply-add is two."""
    weights = sum(
        module.weight.numel()
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear) and "pooler" not in name
    )
    attention: int = 2 * network.config.num_hidden_layers * network.config.hidden_size
    return sum(2 * (length * weights + length**2 * attention) for length in lengths)
