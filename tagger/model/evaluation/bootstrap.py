"""Tells a real difference between two models from chance."""

from collections.abc import Sequence

import numpy as np

from tagger.model.evaluation.metrics import Outcome

RESAMPLES = 2000


def shares_lost_and_won(new: Sequence[Outcome], old: Sequence[Outcome]) -> tuple[float, float]:
    """Resamples the documents, and says how often the new outcomes have the lower or higher F1."""
    samples = np.random.default_rng(0).integers(len(new), size=(RESAMPLES, len(new)))
    gain = _sampled_f1(new, samples) - _sampled_f1(old, samples)
    return float((gain < 0).mean()), float((gain > 0).mean())


def _sampled_f1(outcomes: Sequence[Outcome], samples: np.ndarray) -> np.ndarray:
    hits = np.array([len(outcome.selected & outcome.gold) for outcome in outcomes])
    sizes = np.array([len(outcome.selected) + len(outcome.gold) for outcome in outcomes])
    f1: np.ndarray = 2 * hits[samples].sum(1) / np.maximum(1, sizes[samples].sum(1))
    return f1
