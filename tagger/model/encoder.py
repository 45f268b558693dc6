"""A pretrained encoder: tokens in, embeddings and token states out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from tagger.domain.progress import Progress, silent
from tagger.errors import EncoderError
from tagger.model.devices import Device
from tagger.model.download import locate_encoder, weights_digest

BATCH_TOKENS = {"cpu": 2048, "mps": 8192, "cuda": 16384}


@dataclass(frozen=True)
class Encoding:
    embedding: Tensor  # the mean of the last states, at unit length
    states: Tensor  # layer, token, width: what enters each layer that was asked for


class Encoder:
    """It starts frozen. One that is `to_train` keeps its weights in float32."""

    def __init__(
        self, name: str, device: Device, progress: Progress = silent, *, to_train: bool = False
    ) -> None:
        self.name, self.device = name, device
        self.folder = locate_encoder(name, progress)
        progress("Loading the encoder", 0, 0)
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        try:
            self.network, loading = AutoModel.from_pretrained(
                self.folder,
                dtype=torch.float32 if to_train else device.precision,
                weights_only=True,
                trust_remote_code=False,
                use_kernels=False,  # or transformers may fetch compiled code from the hub
                output_loading_info=True,
            )
            tokenizer = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
            self._tokenizer = tokenizer.backend_tokenizer
        except Exception as error:  # a bad folder fails in many ways, with no common base class
            cause = str(error).strip().partition("\n")[0][:200]
            raise EncoderError(
                f"The encoder {name} cannot be loaded ({cause}). It must be a transformers "
                "text encoder with config.json, its weights and its tokenizer's files."
            ) from error
        if missing := sorted(key for key in loading["missing_keys"] if "pooler." not in key):
            raise EncoderError(
                f"The encoder {name} lacks {len(missing)} of its weights, such as {missing[0]}, "
                "which would be random. Use a complete checkpoint."
            )
        # Without its files, a tokenizer still loads, and reads every word as unknown.
        if (known := len(tokenizer)) < self.network.config.vocab_size / 2:
            raise EncoderError(
                f"The tokenizer of {name} knows {known:,} of the encoder's "
                f"{self.network.config.vocab_size:,} tokens. Add its tokenizer's files."
            )
        self.network.to(device.where).eval().requires_grad_(False)
        self.width: int = self.network.config.hidden_size
        self.layer_count: int = self.network.config.num_hidden_layers
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a document is only text
        frame = self._tokenizer.encode("").ids
        self.start, self.end, self._padding = frame[:1], frame[1:], tokenizer.pad_token_id or 0
        self.digest = weights_digest(self.folder)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        batch = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [encoded.ids for encoded in batch]

    @torch.no_grad()
    def glance(self, texts: Sequence[str]) -> Tensor:
        """The mean of each text's token embeddings: a rough meaning, at almost no cost."""
        tokens = self.tokenize(texts)
        flat = torch.tensor([token for each in tokens for token in each], dtype=torch.long)
        starts = torch.tensor([0, *map(len, tokens[:-1])]).cumsum(0)
        table = self.network.get_input_embeddings().weight
        means = embedding_bag(flat.to(table.device), table, starts.to(table.device))
        return normalize(means.float()).cpu()

    def pad(self, passages: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """Tokens up to the longest passage's length, and the mask of those that are no padding."""
        tokens = pad_sequence(list(map(torch.tensor, passages)), True, self._padding)
        mask = torch.arange(tokens.shape[1]) < torch.tensor([[len(each)] for each in passages])
        return tokens.to(self.device.where), mask.to(self.device.where)

    @torch.no_grad()
    def encode(self, passages: Sequence[list[int]], layers: Sequence[int] = ()) -> list[Encoding]:
        encodings: dict[int, Encoding] = {}
        for batch in batches_by_length([len(each) + 2 for each in passages], self.device):
            framed = [[*self.start, *passages[index], *self.end] for index in batch]
            tokens, mask = self.pad(framed)
            output = self.network(
                input_ids=tokens,
                attention_mask=mask.long(),
                output_hidden_states=bool(layers),
            )
            sums = (output.last_hidden_state.float() * mask[..., None]).sum(1)
            embeddings = normalize(sums).cpu()
            states = torch.empty(len(batch), 0, 0, self.width)
            if layers:
                states = torch.stack([output.hidden_states[i] for i in layers], 1).half().cpu()
            for row, index in enumerate(batch):
                encodings[index] = Encoding(embeddings[row], states[row, :, : len(framed[row])])
        return [encodings[index] for index in range(len(passages))]


def batches_by_length(lengths: Sequence[int], device: Device) -> Iterator[list[int]]:
    order, start = sorted(range(len(lengths)), key=lambda index: -lengths[index]), 0
    while start < len(order):
        size = max(1, BATCH_TOKENS[device.where.type] // lengths[order[start]])
        yield order[start : start + size]
        start += size
