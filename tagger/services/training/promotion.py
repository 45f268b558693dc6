"""Decides whether a new model replaces the live one. No other module has a say in that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tagger.domain.training.runs import Method, Verdict
from tagger.model.evaluation.bootstrap import shares_lost_and_won
from tagger.model.evaluation.metrics import Outcome, f1_scores

FEWEST_JUDGING = 4  # even losing on each of three documents is chance one time in eight
SURE = 0.9  # the share of bootstrap samples in which a model must lose to count as worse


@dataclass(frozen=True)
class Contest:
    """A new model and the live one, on the same held-out reviews."""

    new: Sequence[Outcome]
    live: Sequence[Outcome] | None  # None if it was not asked, or cannot be loaded
    forced: bool = False
    compared: bool = True  # as `needs_comparison` said
    lean: int = 0  # of the live thresholds, which both are measured without


def needs_comparison(new: Method, live: Method, *, forced: bool) -> bool:
    """Says whether the live model is to be measured too.

    Whoever insists on the fast method has no time for the live one to encode every review.
    """
    return not (forced and new is Method.FAST and live is not Method.FAST)


def decide_promotion(contest: Contest, *, rival_is_live: bool = True) -> Verdict:
    """Promotes the new model unless it is surely worse, or an admin has since chosen another."""
    verdict = _on_merit(contest.new, contest.live)
    if not rival_is_live:
        return replace(verdict, promote=False, reason="Another model was restored meanwhile.")
    reasons = [
        verdict.reason if contest.compared else "Promotion was forced, without a comparison."
    ]
    if contest.lean and contest.new:
        reasons.append("F1 is at the tuned thresholds.")
    if contest.forced and not verdict.promote:
        reasons.append("Promotion was forced.")
    return replace(verdict, promote=verdict.promote or contest.forced, reason=" ".join(reasons))


def _on_merit(new: Sequence[Outcome], live: Sequence[Outcome] | None) -> Verdict:
    if not new:
        return Verdict(0, None, None, True, "No review is held out yet, so F1 is not measured.")
    if live is None:
        return Verdict(len(new), f1_scores(new), None, True, "The live model cannot be loaded.")
    if len(new) < FEWEST_JUDGING:
        reason = "Too few reviews are held out to tell the two apart."
        return Verdict(len(new), f1_scores(new), f1_scores(live), True, reason)
    worse, better = shares_lost_and_won(new, live)
    if worse >= SURE:
        reason = f"It is worse than the live model in {worse:.0%} of bootstrap samples."
    elif better >= SURE:
        reason = f"It is better than the live model in {better:.0%} of bootstrap samples."
    else:
        reason = "The two are tied within the noise, and the newer model wins a tie."
    return Verdict(len(new), f1_scores(new), f1_scores(live), worse < SURE, reason)
