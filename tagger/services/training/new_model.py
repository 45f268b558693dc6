"""Makes a new model, measures it beside the live one, and stores it. This imports torch."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tagger.domain.jobs import JobKind
from tagger.domain.progress import Progress
from tagger.domain.reviews import MOST_HELD_OUT, Example, Side, Split, on_side
from tagger.domain.tagging.ticking import TickingRule
from tagger.domain.training.quality import Estimate
from tagger.domain.training.runs import TrainingRequest
from tagger.errors import EncoderError, TaggerError
from tagger.model.artefacts import EncoderIdentity, Model, save_model
from tagger.model.context import Encoders, ModelContext
from tagger.model.decision.thresholds import Thresholds
from tagger.model.evaluation.diagnosis import Ratings, performance
from tagger.model.evaluation.metrics import examples_by_concept
from tagger.model.method import Run
from tagger.model.suggester import Suggester
from tagger.model.training import calibrate, train
from tagger.services.home import Home
from tagger.services.jobs.running import RunningJob
from tagger.services.tagging.examples import current_review_pks, examples
from tagger.services.tagging.live_models import open_model
from tagger.services.tagging.versions import ModelEntry, find_model, make_live
from tagger.services.taxonomy import revisions
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.services.training.promotion import Contest, decide_promotion, needs_comparison
from tagger.services.training.requests import request_of
from tagger.storage import jobs
from tagger.storage.training import measurements, models


@dataclass(frozen=True)
class NewModel:
    model: Model
    reviews: int
    contest: Contest
    f1: Estimate | None
    ratings: Ratings
    live_ratings: Ratings | None
    examples: dict[str, int]  # how many teaching reviews have each concept


def live_model_if_whole(home: Home, entry: TaxonomyEntry) -> Model | ModelEntry:
    """Opens the live model, or returns only its entry if it is damaged.

    Training anew is the remedy for a damaged model, so it must not need that model.
    """
    live = find_model(home, entry)
    try:
        return open_model(home, live)
    except TaggerError:
        return live


def new_run(
    home: Home, live: Model | ModelEntry, request: TrainingRequest, split: Split, checkpoint: Path
) -> Run:
    """Sets up a training run, to which the live model hands down its encoders."""
    if isinstance(live, Model):
        encoder, sentence_encoder = live.encoder.name, live.sentence_encoder
    else:
        encoder, sentence_encoder = live.encoder, EncoderIdentity(home.settings.encoder)
    # One that was chosen for fine-tuning may be a poor sentence encoder.
    if request.method.uses_quick_stage and not live.method.uses_quick_stage:
        encoder = ""
    chosen = request.encoder or encoder or sentence_encoder.name
    return Run(request, split, chosen, sentence_encoder, checkpoint)


def checkpoint_path(home: Home, entry: TaxonomyEntry) -> Path:
    return home.settings.checkpoints / f"taxonomy-{entry.pk}"


def _ratings(
    context: ModelContext, suggester: Suggester, judging: list[Example], stage: str
) -> Ratings:
    """Has a model rate the judging reviews, at its tuned thresholds.

    At a lean, F1 would favour the worse calibrated of two models.
    """
    taxonomy, rule = context.hierarchy.taxonomy, TickingRule(suggester.model.thresholds.selection)
    rated = suggester.rate_examples(context.batches(stage, judging), stored=True)
    return Ratings(taxonomy, rule, [(each, rule.worth_keeping(taxonomy, r)) for each, r in rated])


def make_model(home: Home, entry: TaxonomyEntry, job: jobs.Job, progress: Progress) -> NewModel:
    """Trains or calibrates a model for the job, and measures it beside the live one."""
    # Leaving out later reviews lets an interrupted job resume, although reviewing went on.
    pks = [pk for pk in current_review_pks(home, entry) if pk <= job.last_review_pk]
    request, reviewed = request_of(job), list(examples(home, pks))
    judging = on_side(reviewed, Side.JUDGE)
    teaching = [each for each in reviewed if each.side is not Side.JUDGE]
    encoders = Encoders(home.settings, progress)
    context = ModelContext(load_taxonomy(home, entry), encoders, teaching, judging)
    split = Split(on_side(reviewed, Side.TRAIN), on_side(reviewed, Side.TUNE))
    if request.kind is JobKind.CALIBRATE:
        live: Model | ModelEntry
        live = model = open_model(home, find_model(home, entry))
    else:
        live = live_model_if_whole(home, entry)
        model = train(context, new_run(home, live, request, split, checkpoint_path(home, entry)))
    rule = live.thresholds if isinstance(live, Model) else Thresholds()
    modes, selection = [request.mode or rule.mode], request.selection or rule.selection
    (suggester,) = calibrate(context, model, split.tune, modes, selection)
    judging, live_ratings = judging[-MOST_HELD_OUT:], None
    compared = needs_comparison(model.method, live.method, forced=request.force)
    with context.at_judgement(judged=judging):
        ratings = _ratings(context, suggester, judging, "Judging the new model")
        # Choosing another encoder is the remedy for a lost one, so that must not fail here.
        with suppress(EncoderError):
            if isinstance(live, Model) and judging and compared:
                rival = Suggester.open(context, live)
                live_ratings = _ratings(context, rival, judging, "Judging the live model")
    outcomes, lean = ratings.outcomes(), find_model(home, entry).lean
    live_outcomes = live_ratings.outcomes() if live_ratings else None
    return NewModel(
        replace(suggester.model, thresholds=replace(suggester.model.thresholds, lean=lean)),
        len(reviewed),
        Contest(outcomes, live_outcomes, request.force, compared, lean),
        performance(ratings.taxonomy, outcomes).f1 if outcomes else None,
        ratings,
        live_ratings,
        examples_by_concept(ratings.taxonomy, teaching),
    )


def store_model(running: RunningJob, entry: TaxonomyEntry, new: NewModel) -> ModelEntry:
    """Stores the model with its verdict, acts on that, and ends the job, all at once."""
    home, model = running.home, new.model
    manifest = save_model(model, home.settings.models)
    rival = find_model(home, entry)
    with home.database.write() as connection:
        version = models.next_version(connection, entry.pk)
        running.finish(connection, model_version=version)
        rival_is_live = revisions.current(connection, entry).live_version == entry.live_version
        verdict = decide_promotion(new.contest, rival_is_live=rival_is_live)
        made = ModelEntry(
            version,
            model.method,
            model.encoder.name,
            manifest,
            new.reviews,
            entry.live_version,
            verdict,
            model.effort,
            lean=model.thresholds.lean,
            f1=new.f1,
        )
        models.add(connection, entry.pk, made)
        # The live model's are kept too, as it stays live if the new one is declined.
        for each, ratings in ((rival, new.live_ratings), (made, new.ratings)):
            if ratings:
                rated = {example.id: found for example, found in ratings.documents}
                about = each.measured_as, ratings.rule.selection, new.examples
                measurements.put(connection, entry, *about, rated)
        if verdict.promote:
            make_live(connection, entry, version)
    return made
