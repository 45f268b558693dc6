"""Moves the live model's thresholds towards precision or recall."""

from dataclasses import dataclass, replace

from tagger.domain.accounts import User
from tagger.domain.jobs import TRAINING_QUEUE
from tagger.domain.tagging.ticking import LEANS, MOST_LEAN, lean_in_words
from tagger.domain.training.quality import Performance
from tagger.domain.training.runs import Verdict
from tagger.errors import ConflictError, InputError
from tagger.model.evaluation.diagnosis import performance
from tagger.model.evaluation.metrics import f1_scores
from tagger.model.manifests import with_lean
from tagger.services.home import Home
from tagger.services.tagging.versions import ModelEntry, make_live
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.services.training.held_out import HeldOut, held_out
from tagger.storage import jobs
from tagger.storage.taxonomy import taxonomies
from tagger.storage.training import models


@dataclass(frozen=True)
class LeanPreview:
    basis: HeldOut
    by_lean: dict[int, Performance]


def preview_leans(home: Home, actor: User, entry: TaxonomyEntry) -> LeanPreview | None:
    """Works out how the live model would do at each lean. None if it has not been measured."""
    actor.require_admin()
    if (basis := held_out(home, entry)) is None:
        return None
    ratings = basis.ratings
    by_lean = {n: performance(ratings.taxonomy, ratings.leaning(n).outcomes()) for n in LEANS}
    return LeanPreview(basis, by_lean)


def apply_lean(home: Home, actor: User, entry: TaxonomyEntry, lean: int) -> ModelEntry:
    """Makes a version live that has the live one's weights, and its thresholds at this lean.

    If such a version exists, it is used again.
    """
    actor.require_admin()
    if lean not in LEANS:
        raise InputError(f"Thresholds move by up to {MOST_LEAN} steps either way.")
    basis = held_out(home, entry)
    if basis is None or not basis.model.manifest:
        raise InputError("The thresholds of this model cannot be moved yet. Recalibrate first.")
    made = _moved(home, actor, basis, lean)
    with home.database.write() as connection:
        if entry not in taxonomies.entries(connection):
            raise ConflictError("The model or the taxonomy has just changed. Look again first.")
        # That run would be declined for having lost its rival.
        if jobs.under_way(connection, entry.pk, TRAINING_QUEUE):
            raise ConflictError("A run is under way. Wait for it, or cancel it.")
        for model in models.history(connection, entry.pk):
            if (model.measured_as, model.lean) == (made.measured_as, lean):
                made = model
                break
        else:
            made = replace(made, version=models.next_version(connection, entry.pk))
            models.add(connection, entry.pk, made)
        if made.version != entry.live_version:
            make_live(connection, entry, made.version)
    return made


def _moved(home: Home, actor: User, basis: HeldOut, lean: int) -> ModelEntry:
    live, ratings = basis.model, basis.ratings
    outcomes = ratings.leaning(lean).outcomes()
    reason = f"Version {live.measured_as} with thresholds {lean_in_words(lean)}, by {actor.name}."
    scores = f1_scores(outcomes), f1_scores(ratings.outcomes())
    return replace(
        live,
        manifest=with_lean(home.settings.models, live.manifest, lean),
        rival_version=live.version,
        verdict=Verdict(len(outcomes), *scores, True, reason),
        lean=lean,
        moved_from=live.measured_as,
        f1=performance(ratings.taxonomy, outcomes).f1,
    )
