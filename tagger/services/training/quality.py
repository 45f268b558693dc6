"""How good the models are, and what reviewers make of their proposals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from tagger.domain.accounts import User
from tagger.domain.training.quality import AcceptanceRate, Diagnosis
from tagger.model.evaluation.diagnosis import diagnose
from tagger.model.evaluation.intervals import Share
from tagger.services.home import Home
from tagger.services.tagging.versions import ModelEntry, model_history
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.services.training.held_out import HeldOut, held_out
from tagger.storage.training import acceptance_rates

MOST_PERIODS = 40
_STARTS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(days=day.weekday()),
    "month": lambda day: day.replace(day=1),
}


@dataclass(frozen=True)
class AcceptanceOverTime:
    period: str  # "day", "week" or "month"
    periods: list[AcceptanceRate]
    overall: AcceptanceRate


def diagnose_live_model(
    home: Home, actor: User, entry: TaxonomyEntry
) -> tuple[HeldOut, Diagnosis] | None:
    """Diagnoses the live model on its held-out reviews. None if it has not been measured."""
    actor.require_admin()
    basis = held_out(home, entry)
    return (basis, diagnose(basis.ratings, basis.measurement.examples)) if basis else None


def judged_models(home: Home, actor: User, entry: TaxonomyEntry) -> list[ModelEntry]:
    """Lists the models that a run made and judged, oldest first, with F1 at tuned thresholds."""
    actor.require_admin()
    made = (model for model in reversed(model_history(home, entry)) if model.moved_from is None)
    return [model for model in made if model.verdict and model.verdict.new]


def acceptance_over_time(
    home: Home, actor: User, entry: TaxonomyEntry
) -> AcceptanceOverTime | None:
    """Works out how often reviewers kept to the proposals, by day, week or month.

    It returns None until a review has answered a proposal.
    """
    actor.require_admin()
    with home.database.read() as connection:
        days = acceptance_rates.by_day(connection, entry.pk)
    if not days:
        return None
    few = (name for name, f in _STARTS.items() if len({f(d.date) for d in days}) <= MOST_PERIODS)
    period = next(few, "month")
    groups = groupby(days, lambda day: _STARTS[period](day.date))
    periods = [_summed(start, list(own)) for start, own in groups]
    return AcceptanceOverTime(period, periods, _summed(days[0].date, days))


def _summed(start: date, days: Sequence[acceptance_rates.Day]) -> AcceptanceRate:
    reviews = sum(day.reviews for day in days)
    return AcceptanceRate(
        start,
        Share.of_documents(sum(day.unchanged for day in days), reviews).estimate(),
        Share.of_documents(sum(day.none_removed for day in days), reviews).estimate(),
    )
