"""Tunes the thresholds at which suggestions are ticked."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from tagger.domain.reviews import Example
from tagger.domain.tagging.ticking import TickingRule
from tagger.domain.training.runs import Selection, ThresholdMode
from tagger.model.evaluation.metrics import examples_by_concept
from tagger.model.runtime.hierarchy import Hierarchy

GRID = torch.linspace(0.2, 0.6, 9)
PUBLISHED_GRID = (0.2, 0.3, 0.4, 0.5, 0.6)
PUBLISHED_SAMPLE = 0.1  # of the held-out reviews, in each bootstrap sample
DEFAULT = 0.3
ONE_GENERAL = (ThresholdMode.SINGLE, ThresholdMode.RARITY)
RESAMPLES = 100
# F1 gains from a tick whose confidence is above half that F1, and rare concepts have a lower one.
RARE_DISCOUNT = 0.45  # the most that a threshold is lowered by
RARE_SHARE = 0.003  # of documents; a concept this rare gets half the discount
ASSUMED_REVIEWS = 100
MIN_EXAMPLES = 20  # with fewer held-out tags, a threshold of its own would be noise


@dataclass(frozen=True)
class Thresholds:
    """A model's thresholds, with the selection and the lean by which they are applied."""

    mode: ThresholdMode = ThresholdMode.RARITY
    general: float = DEFAULT
    special: dict[str, float] = field(default_factory=dict)  # by level number or by concept id
    selection: Selection = Selection.THRESHOLD
    reviews: int = 0  # when it was calibrated, and how many of them had each concept
    examples: dict[str, int] = field(default_factory=dict)
    lean: int = 0  # how far an admin has moved them

    @property
    def rule(self) -> TickingRule:
        return TickingRule(self.selection, self.lean)

    @classmethod
    def untuned(cls, mode: ThresholdMode) -> Thresholds:
        return cls(mode, 0.5 if mode is ThresholdMode.FIXED else DEFAULT)

    def by_concept(self, hierarchy: Hierarchy) -> Tensor:
        """Gives each concept's threshold as it was tuned, before any lean."""
        if self.mode is ThresholdMode.RARITY:
            share = self._expected_share(hierarchy)
            return self.general * (1 - RARE_DISCOUNT * RARE_SHARE / (share + RARE_SHARE))
        groups = _groups(self.mode, hierarchy)
        return torch.tensor([self.special.get(group, self.general) for group in groups])

    def with_review_counts(self, hierarchy: Hierarchy, reviewed: Sequence[Example]) -> Thresholds:
        """Makes a copy that knows how many of the reviews have each concept."""
        # Sorted, as a manifest is named by its content.
        examples = dict(sorted(examples_by_concept(hierarchy.taxonomy, reviewed).items()))
        return replace(self, reviews=len(reviewed), examples=examples)

    def _expected_share(self, hierarchy: Hierarchy) -> Tensor:
        """Estimates the share of documents that have each concept.

        Before any review, all leaves are alike.
        """
        leaves = (hierarchy.child_count == 0).float().numpy()
        assumed = torch.from_numpy(hierarchy.subtrees @ leaves / leaves.sum())
        examples = torch.tensor([self.examples.get(each.id, 0) for each in hierarchy.concepts])
        return (examples + ASSUMED_REVIEWS * assumed) / (self.reviews + ASSUMED_REVIEWS)


def _groups(mode: ThresholdMode, hierarchy: Hierarchy) -> list[str]:
    if mode is ThresholdMode.LEVEL:
        return [str(level + 1) for level in hierarchy.level.tolist()]
    return [concept.id for concept in hierarchy.concepts]


def tune_thresholds(
    mode: ThresholdMode,
    hierarchy: Hierarchy,
    concepts: Tensor,
    confidences: Tensor,
    gold: Tensor,
    known: Tensor,
) -> Thresholds:
    """Chooses the thresholds with the best F1 on held-out reviews, grouped as the mode says."""
    if mode is ThresholdMode.FIXED or gold.sum() < MIN_EXAMPLES:
        return Thresholds.untuned(mode)
    general = _best(confidences, gold, known)
    if mode in ONE_GENERAL:
        return Thresholds(mode, general)
    groups = _groups(mode, hierarchy)
    number_of = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    numbers = torch.tensor([number_of[group] for group in groups])[concepts]
    examples = torch.bincount(numbers[gold > 0], minlength=len(number_of)).tolist()
    special = {
        group: _best(confidences, gold, known * (numbers == number))
        for group, number in number_of.items()
        if examples[number] >= MIN_EXAMPLES
    }
    return Thresholds(mode, general, special)


def _best(confidences: Tensor, gold: Tensor, counted: Tensor) -> float:
    """Finds the grid value with the best mean F1 over bootstrap samples of the documents."""
    # Half of each label is its calibrated confidence, which smooths the curve on small data.
    truth = counted * (gold + confidences) / 2
    ticked = counted * (confidences >= GRID[:, None, None])
    hits, totals = (ticked * truth).sum(2), (ticked + truth).sum(2)
    generator = torch.Generator().manual_seed(0)
    samples = torch.randint(len(gold), (RESAMPLES, len(gold)), generator=generator)
    f1 = 2 * hits[:, samples].sum(2) / totals[:, samples].sum(2).clamp(min=1e-9)
    return round(float(GRID[f1.mean(1).argmax()]), 2)


def harmonic_f1(hits: Tensor, totals: Tensor) -> Tensor:
    """Computes the harmonic mean of micro- and macro-F1. The last axis is that of the concepts."""
    micro = 2 * hits.sum(-1) / totals.sum(-1).clamp(min=1)
    macro = (2 * hits / totals.clamp(min=1)).mean(-1)
    return 2 * micro * macro / (micro + macro).clamp(min=1e-9)


def published_thresholds(
    mode: ThresholdMode,
    hierarchy: Hierarchy,
    concepts: Tensor,
    confidences: Tensor,
    tune: Sequence[Example],
) -> Thresholds:
    """Chooses thresholds by the HPTD paper's rule.

    A tie takes the lowest value, and a group without examples 0.5.
    """
    if mode is ThresholdMode.FIXED:
        return Thresholds.untuned(mode)
    gold, known = hierarchy.gold_and_known(tune)
    dense = torch.zeros_like(gold).scatter(1, concepts, confidences) * known
    size, generator = max(1, round(PUBLISHED_SAMPLE * len(tune))), torch.Generator().manual_seed(0)
    samples = torch.randint(len(tune), (RESAMPLES, size), generator=generator)
    draws = torch.zeros(RESAMPLES, len(tune)).scatter_add(1, samples, torch.ones(samples.shape))
    hits = torch.stack([draws @ ((dense > value) * gold) for value in PUBLISHED_GRID])
    totals = torch.stack([draws @ ((dense > value) + gold) for value in PUBLISHED_GRID])

    def best(members: list[int]) -> float:
        scores = harmonic_f1(hits[..., members], totals[..., members]).mean(1)
        return PUBLISHED_GRID[int(scores.argmax())]

    if mode in ONE_GENERAL:
        return Thresholds(mode, best(list(range(hierarchy.size))))
    groups: dict[str, list[int]] = {}
    for number, group in enumerate(_groups(mode, hierarchy)):
        groups.setdefault(group, []).append(number)
    used = gold.any(0)
    return Thresholds(mode, 0.5, {g: best(own) for g, own in groups.items() if used[own].any()})
