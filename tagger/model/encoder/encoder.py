"""A pretrained encoder: tokens in, embeddings and token states out."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize
from torch.nn.utils.rnn import pad_sequence

from tagger.domain.progress import Progress, silent
from tagger.model.encoder import pretrained
from tagger.model.encoder.bert import Bert
from tagger.model.encoder.download import locate_encoder, weights_digest
from tagger.model.encoder.int8.layers import IntegerLayers
from tagger.model.runtime.devices import Device
from tagger.model.runtime.threads import map_in_threads, once

INTEGER_BATCH_TOKENS = 256
SPELLED_WORDS, LONGEST_WORD = 2**18, 400  # scripts without spaces make one word of a passage


@dataclass(frozen=True)
class Encoding:
    """What the encoder makes of one passage."""

    embedding: Tensor  # the mean of the last states, at unit length
    states: Tensor  # layer, token, width: what enters each layer that was asked for


class Encoder:
    """A pretrained encoder with its tokenizer.

    It starts frozen. Of a BERT, each part is loaded only when it is needed.
    """

    def __init__(
        self, name: str, device: Device, progress: Progress = silent, cache: Path | None = None
    ) -> None:
        """Finds and opens the named encoder.

        Without a folder for its `cache` it is one to train, and keeps its weights in float32.
        """
        self.name, self.device, self._cache = name, device, cache
        self.folder = locate_encoder(name, progress)
        progress("Loading the encoder", 0, 0)
        self.bert = Bert.find(self.folder) if cache else None
        self.config = self.bert.config if self.bert else self.network.config
        self.width: int = self.config.hidden_size
        self.layer_count: int = self.config.num_hidden_layers
        self.digest = weights_digest(self.folder)

    @once
    def network(self) -> Any:
        precision = self.device.precision if self._cache else torch.float32
        return pretrained.load_network(self.name, self.folder, precision).to(self.device.where)

    @once
    def _tokenizer(self) -> Tokenizer:
        if self.bert:
            with pretrained.failure_named(self.name):
                tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        else:
            tokenizer = pretrained.load_tokenizer(self.name, self.folder, self.config.vocab_size)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a document is only text
        return tokenizer

    @once
    def _integers(self) -> IntegerLayers | None:
        if not (self.bert and self._cache and (bits := self.device.integer_bits)):
            return None
        file = self._cache / f"layers-{self.digest}-{bits}.onnx"
        return IntegerLayers.open(self.bert, bits, file, lambda t: self._tokenizer.encode(t).ids)

    @once
    def start(self) -> list[int]:
        """The marker that opens a passage, as a list of tokens."""
        return list(self._tokenizer.encode("").ids[:1])

    @once
    def end(self) -> list[int]:
        """The marker that closes a passage, as a list of tokens."""
        return list(self._tokenizer.encode("").ids[1:])

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        batch = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [encoded.ids for encoded in batch]

    @once
    def _spell(self) -> Callable[[str], list[int]]:
        """Gives a word's tokens. Remembering them is ten times as fast as tokenizing texts."""
        encode = partial(self._tokenizer.encode, add_special_tokens=False)
        return lru_cache(SPELLED_WORDS)(lambda word: encode(f" {word[:LONGEST_WORD]}").ids)

    @torch.no_grad()
    def mean_token_embeddings(self, texts: Sequence[str]) -> Tensor:
        """Averages each text's token embeddings: a rough meaning, at almost no cost."""
        passages = [list(chain.from_iterable(map(self._spell, text.split()))) for text in texts]
        flat = torch.from_numpy(np.fromiter(chain.from_iterable(passages), np.int64))
        starts = torch.tensor([0, *map(len, passages[:-1])]).cumsum(0)
        table = self.bert.token_table if self.bert else self.network.get_input_embeddings().weight
        means = embedding_bag(flat.to(table.device), table, starts.to(table.device))
        return normalize(means.float()).cpu()

    def pad(self, passages: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """Pads passages to the longest one's length, and gives the mask of the real tokens too."""
        padding = getattr(self.config, "pad_token_id", None) or 0
        tokens = pad_sequence(list(map(torch.tensor, passages)), True, padding)
        mask = torch.arange(tokens.shape[1]) < torch.tensor([[len(each)] for each in passages])
        return tokens.to(self.device.where), mask.to(self.device.where)

    def encode(
        self, passages: Sequence[list[int]], layers: Sequence[int] = (), *, apart: bool = True
    ) -> list[Encoding]:
        """Gives each passage's embedding, and its states as they enter the `layers`.

        Rounding to integers depends on the whole batch, so passages are read `apart`. That is too
        slow for thousands of names, which are a few tokens each.
        """
        framed = [[*self.start, *each, *self.end] for each in passages]
        lengths = list(map(len, framed))

        def read(batch: list[int]) -> list[Encoding]:
            return self._read([framed[number] for number in batch], layers)

        if not self._integers:
            return self.device.by_length(read, lengths)
        batches = list(_of_equal_length(lengths, 1 if apart else INTEGER_BATCH_TOKENS))
        found = dict(zip(chain(*batches), chain(*map_in_threads(read, batches)), strict=True))
        return [found[number] for number in range(len(passages))]

    @torch.no_grad()
    def _read(self, passages: list[list[int]], layers: Sequence[int]) -> list[Encoding]:
        if self._integers:
            *entering, last = self._integers.states(passages, layers)
        else:
            tokens, mask = self.pad(passages)
            with self.device.mixed_precision():
                output = self.network(
                    input_ids=tokens, attention_mask=mask.long(), output_hidden_states=bool(layers)
                )
            entering = [output.hidden_states[number] for number in layers]
            last = output.last_hidden_state.float() * mask[..., None]
        embeddings = normalize(last.sum(1)).cpu()
        states = torch.empty(len(passages), 0, 0, self.width)
        if layers:
            states = torch.stack(entering, 1).half().cpu()
        return [
            Encoding(embeddings[row], states[row, :, : len(passage)])
            for row, passage in enumerate(passages)
        ]


def _of_equal_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Yields batches of the numbers of equally long passages, of up to `tokens` tokens each."""
    groups = defaultdict(list)
    for index, length in enumerate(lengths):
        groups[length].append(index)
    for length, group in sorted(groups.items(), reverse=True):
        size = max(1, tokens // length)
        yield from (group[start : start + size] for start in range(0, len(group), size))
