"""The peer: HPTD's published passes, in stock transformers and float32.

Its input is 512 positions and a token for every class. Each doubt is settled in its favour: it
reads no file, needs no padding mask, has no prompts to build, and takes its best batch size.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel
from transformers.utils import logging

from benchmarks.speed.report import seconds
from benchmarks.speed.yardsticks.products import finish

POSITIONS = 512
BATCHES = (1, 2, 4, 8, 16, 32, 64, 128)
MOST_CPU_TOKENS = 6000  # in a batch, since a lack of memory kills the process
TIMED_BATCHES = 3


class Pace(NamedTuple):
    seconds: float  # a document
    batch: int


class PublishedHptd(nn.Module):
    def __init__(self, encoder: str, classes: int) -> None:
        super().__init__()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.encoder = AutoModel.from_pretrained(
            encoder, dtype=torch.float32, local_files_only=True
        )
        table, width = self.encoder.get_input_embeddings(), self.encoder.config.hidden_size
        self.classes = nn.Parameter(0.02 * torch.randn(classes, table.embedding_dim))
        self.head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1))
        self.length = POSITIONS + classes

    def texts(self, count: int) -> Tensor:
        """The time does not depend on the words."""
        size = self.encoder.config.vocab_size
        return torch.randint(size, (count, POSITIONS), device=self.classes.device)

    def forward(self, tokens: Tensor) -> Tensor:
        """A logit for each text and class."""
        text = self.encoder.get_input_embeddings()(tokens)
        inputs = torch.cat([text, self.classes.expand(len(tokens), -1, -1)], 1)
        positions = torch.arange(self.length, device=tokens.device).clamp(max=POSITIONS - 1)
        states = self.encoder(
            inputs_embeds=inputs,
            position_ids=positions.expand(len(tokens), -1),
            # Without a mask, a repeated position would be read as the start of another text.
            attention_mask=tokens.new_ones(len(tokens), self.length),
        ).last_hidden_state
        logits: Tensor = self.head(states[:, POSITIONS:])
        return logits.squeeze(-1)


def forward_pace(network: PublishedHptd) -> Pace:
    with torch.inference_mode():
        return _best_pace(network.eval(), lambda tokens: network(tokens).sigmoid().cpu())


def training_pace(network: PublishedHptd) -> Pace:
    """Every weight is trained."""
    optimiser = torch.optim.AdamW(network.parameters(), lr=1e-5, fused=True)

    def step(tokens: Tensor) -> None:
        optimiser.zero_grad()
        logits = network(tokens)
        nn.functional.binary_cross_entropy_with_logits(logits, torch.zeros_like(logits)).backward()
        optimiser.step()

    return _best_pace(network.train(), step)


def _best_pace(network: PublishedHptd, work: Callable[[Tensor], object]) -> Pace:
    """Doubles the batch for as long as that gains."""
    device = network.classes.device.type

    def once(tokens: Tensor) -> None:
        work(tokens)
        finish(device)

    once(network.texts(1))
    best = Pace(math.inf, 0)
    with suppress(torch.OutOfMemoryError):
        for batch in BATCHES:
            if batch > 1 and device == "cpu" and batch * network.length > MOST_CPU_TOKENS:
                break
            one_batch = partial(once, network.texts(batch))
            pace = Pace(min(seconds(one_batch) for _ in range(TIMED_BATCHES)) / batch, batch)
            if pace > best:
                break
            best = pace
    return best
