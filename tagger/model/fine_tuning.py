"""Trains HPTD within a time budget, and keeps the epoch that does best on held-out reviews."""

import copy
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tagger.domain.documents import Text
from tagger.domain.progress import Progress
from tagger.errors import TaggerError
from tagger.model.hierarchy import Hierarchy
from tagger.model.hptd import BATCH, MAX_LEVELS, Hptd, Network, Shape, shortlist
from tagger.model.prompts import level_prompts
from tagger.model.reader import Reader

EPOCHS = 4
LAYER_RATE, OTHER_RATE = 1e-4, 5e-4
WARM_UP = 0.05
TRIAL_WEIGHTS = (0.25, 0.5, 1.0)


@dataclass(frozen=True)
class Shortlists:
    """Reviewed documents with their best candidates; one row a document."""

    texts: list[Text]
    concepts: Tensor
    logits: Tensor
    gold: Tensor
    known: Tensor

    @classmethod
    def of(
        cls, texts: list[Text], concepts: Tensor, logits: Tensor, gold: Tensor, known: Tensor
    ) -> "Shortlists":
        slots = shortlist(logits)
        return cls(texts, *(each.gather(1, slots) for each in (concepts, logits, gold, known)))

    def loss(self, rows: Tensor, correction: Tensor) -> Tensor:
        logits = self.logits[rows] + correction
        return binary_cross_entropy_with_logits(logits, self.gold[rows], self.known[rows])


def new_network(
    hierarchy: Hierarchy, reader: Reader, train: Shortlists, first_layer: int, train_text: bool
) -> Network:
    torch.manual_seed(0)
    levels = min(int(hierarchy.level.max()) + 1, MAX_LEVELS)
    seen = [hierarchy.concepts[number].id for number in train.concepts.unique().tolist()]
    network = Network(reader.encoder, Shape(first_layer, train_text, levels, seen))
    names = reader.name_states([concept.label for concept in hierarchy.concepts], first_layer)
    network.prompts.data[:, 0] = level_prompts(hierarchy, names, levels)
    return network


def fine_tune(
    hptd: Hptd,
    reader: Reader,
    train: Shortlists,
    tune: Shortlists,
    minutes: float,
    progress: Progress,
) -> None:
    network = hptd.network
    others = [p for name, p in network.named_parameters() if not name.startswith("layers.")]
    groups = [{"params": list(network.layers.parameters())}, {"params": others}]
    optimiser = torch.optim.AdamW(groups, fused=True)

    def correct(shortlists: Shortlists, rows: Tensor) -> Tensor:
        readings = reader.read([shortlists.texts[row] for row in rows], hptd.state_layers)
        return hptd.correct(readings, shortlists.concepts[rows], shortlists.logits[rows])

    @torch.no_grad()
    def held_out_loss() -> float:
        rows = torch.arange(len(tune.texts))
        correction = torch.cat([correct(tune, batch) for batch in rows.split(BATCH)])
        # Calibration later scales the correction, so an epoch is judged at its best scale.
        return min(float(tune.loss(rows, weight * correction)) for weight in TRIAL_WEIGHTS)

    steps, step, started = EPOCHS * math.ceil(len(train.texts) / BATCH), 0, time.monotonic()
    best_loss, best_weights, spent = math.inf, network.state_dict(), 0.0
    for _ in range(EPOCHS):
        network.train()
        for rows in _shuffled_batches(train.texts):
            # The rate falls with steps or with time, whichever runs out first, so a short
            # budget still ends on a settled model.
            step += 1
            spent = max(step / steps, (time.monotonic() - started) / (60 * minutes))
            progress("Fine-tuning HPTD", min(spent, 1), 1)
            scale = max(0.0, min(spent / WARM_UP, (1 - spent) / (1 - WARM_UP)))
            for group, rate in zip(optimiser.param_groups, (LAYER_RATE, OTHER_RATE), strict=True):
                group["lr"] = rate * scale
            optimiser.zero_grad()
            train.loss(rows, correct(train, rows)).backward()
            optimiser.step()
            if spent >= 1:
                break
        network.eval()
        loss = held_out_loss()
        if loss < best_loss:
            best_loss, best_weights = loss, copy.deepcopy(network.state_dict())
        if spent >= 1:
            break
    if not math.isfinite(best_loss):
        raise TaggerError("Fine-tuning diverged. Train with the quick method or another encoder.")
    network.load_state_dict(best_weights)


def _shuffled_batches(texts: list[Text]) -> Iterator[Tensor]:
    """Random batches of similar length, which saves most of the padding."""
    lengths = torch.tensor([len(text.body) for text in texts]).clamp(max=1200)
    batches = (lengths * torch.empty(len(texts)).uniform_(0.8, 1.2)).argsort().split(BATCH)
    return (batches[number] for number in torch.randperm(len(batches)))
