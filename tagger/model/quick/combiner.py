"""A small network, shared by all concepts, that turns a candidate's features into a logit."""

import copy
from collections.abc import Mapping

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from tagger.domain.progress import Progress, silent
from tagger.model.quick.features import Candidates
from tagger.resources import ASSETS
from tagger.settings import MAX_DEPTH

DEFAULT_WEIGHTS = ASSETS / "combiner.safetensors"
STARTER_WEIGHTS = ASSETS / "starter.safetensors"  # also fitted on very small taxonomies
HIDDEN = 24
RIVALRY_FEATURES = 7
BATCH = 64
# How many reviews the default weights are worth: with fewer, fitting hardly moves them.
PRIOR_STRENGTH = 60.0


class Combiner(nn.Module):
    """Scores each candidate alone, then again in the light of its relatives and rivals."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.alone = nn.Sequential(nn.Linear(features, HIDDEN), nn.SiLU())
        self.first_logit = nn.Linear(HIDDEN, 1)
        self.together = nn.Sequential(
            nn.Linear(HIDDEN + RIVALRY_FEATURES, HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, 1)
        )

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> Combiner:
        combiner = cls(len(weights["mean"]))
        combiner.load_state_dict(weights)
        return combiner

    @classmethod
    def default(cls) -> Combiner:
        """Loads the weights that training starts from."""
        return cls.from_weights(load_file(DEFAULT_WEIGHTS))

    @classmethod
    def starter(cls) -> Combiner:
        """Loads the weights that serve before any training."""
        return cls.from_weights(load_file(STARTER_WEIGHTS))

    def standardised(self, candidates: Candidates) -> Tensor:
        """Standardises the features, keeping only those that these weights were fitted with."""
        features = candidates.features[..., : len(self.mean)]
        return ((features - self.mean) / self.spread).clamp(-6, 6)

    def forward(self, candidates: Candidates) -> tuple[Tensor, Tensor]:
        """Computes each candidate's logit alone, and its final one."""
        hidden = self.alone(self.standardised(candidates))
        first = self.first_logit(hidden)[..., 0]
        context = _rivalry(first.sigmoid(), candidates)
        return first, first + self.together(torch.cat([hidden, context], 2))[..., 0]

    @torch.no_grad()
    def logits(self, candidates: Candidates) -> Tensor:
        return self.forward(candidates)[1]

    def loss(self, candidates: Candidates, gold: Tensor, known: Tensor) -> Tensor:
        """Computes the mean, over documents, of the summed cross-entropy."""
        first, final = (
            binary_cross_entropy_with_logits(logits, gold, known, reduction="sum")
            for logits in self.forward(candidates)
        )
        return (0.2 * first + final) / len(gold)

    def fitted(
        self,
        candidates: Candidates,
        gold: Tensor,
        known: Tensor,
        seed: int = 0,
        progress: Progress = silent,
        *,
        briefly: bool = False,
    ) -> Combiner:
        """Fits a copy to the reviews, while pulling it back towards these weights."""
        combiner = copy.deepcopy(self)
        prior = nn.utils.parameters_to_vector(self.parameters()).detach()
        steps = 250 + len(gold) // 10 if briefly else min(1500, 200 + len(gold))
        optimiser = torch.optim.Adam(combiner.parameters(), lr=5e-3, fused=True)
        decay = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
        generator = torch.Generator().manual_seed(seed)
        for step in range(steps):
            progress("Fitting the quick stage", step, steps)
            rows = torch.randperm(len(gold), generator=generator)[:BATCH]
            drift = nn.utils.parameters_to_vector(combiner.parameters()) - prior
            loss = combiner.loss(candidates[rows], gold[rows], known[rows])
            optimiser.zero_grad()
            (loss + PRIOR_STRENGTH * drift.square().sum() / len(gold)).backward()
            optimiser.step()
            decay.step()
        return combiner


def _rivalry(chance: Tensor, candidates: Candidates) -> Tensor:
    """Describes each candidate by its own chance and those of its relatives and its level."""
    documents, slots = chance.shape
    parents, levels = candidates.parent_slots, candidates.levels
    below = chance.new_zeros(documents, slots + 1).scatter_add(1, parents, chance)
    best_below = torch.zeros_like(below).scatter_reduce(1, parents, chance, "amax")
    on_level = chance.new_zeros(documents, MAX_DEPTH).scatter_add(1, levels, chance)
    amounts = [
        chance,
        pad(chance, (0, 1), value=1.0).gather(1, parents),
        below[:, :slots],
        best_below[:, :slots],
        below.gather(1, parents) - chance,
        best_below.gather(1, parents),
        on_level.gather(1, levels) - chance,
    ]
    return (torch.stack(amounts, 2) + 0.01).log() / 2 + 1
