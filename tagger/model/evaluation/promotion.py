"""Decides whether a new model replaces the live one."""

from collections.abc import Sequence

import numpy as np

from tagger.domain.training.runs import Scores, Verdict
from tagger.model.evaluation.metrics import HitCounts, Outcome

RESAMPLES = 2000
FEWEST_JUDGING = 4  # even losing on each of three documents is chance one time in eight
SURE = 0.9  # the share of bootstrap samples in which a model must lose to count as worse


def f1_scores(outcomes: Sequence[Outcome]) -> Scores:
    counts = HitCounts()
    for outcome in outcomes:
        counts.add(outcome)
    measures = counts.measures(counts.gold | counts.selected)
    return Scores(round(measures.micro_f1, 1), round(measures.macro_f1, 1))


def judge(new: Sequence[Outcome], current: Sequence[Outcome] | None) -> Verdict:
    """A paired bootstrap over documents. `current` is None if the live model cannot be loaded."""
    if not new:
        return Verdict(0, None, None, True, "No review is held out yet, so F1 is not measured.")
    if current is None:
        return Verdict(len(new), f1_scores(new), None, True, "The live model cannot be loaded.")
    if len(new) < FEWEST_JUDGING:
        reason = "Too few reviews are held out to tell the two apart."
        return Verdict(len(new), f1_scores(new), f1_scores(current), True, reason)
    samples = np.random.default_rng(0).integers(len(new), size=(RESAMPLES, len(new)))
    gain = _sampled_f1(new, samples) - _sampled_f1(current, samples)
    worse, better = (gain < 0).mean(), (gain > 0).mean()
    if worse >= SURE:
        reason = f"It is worse than the live model in {worse:.0%} of bootstrap samples."
    elif better >= SURE:
        reason = f"It is better than the live model in {better:.0%} of bootstrap samples."
    else:
        reason = "The two are tied within the noise, and the newer model wins a tie."
    return Verdict(len(new), f1_scores(new), f1_scores(current), bool(worse < SURE), reason)


def _sampled_f1(outcomes: Sequence[Outcome], samples: np.ndarray) -> np.ndarray:
    hits = np.array([len(outcome.selected & outcome.gold) for outcome in outcomes])
    sizes = np.array([len(outcome.selected) + len(outcome.gold) for outcome in outcomes])
    f1: np.ndarray = 2 * hits[samples].sum(1) / np.maximum(1, sizes[samples].sum(1))
    return f1
