"""Runs a training or calibration job. This imports torch, so the web process must not import it."""

from dataclasses import dataclass, replace

from tagger.domain.progress import Progress, silent, throttled
from tagger.domain.training import JobKind, JobRequest, JobState, ThresholdMode, Verdict
from tagger.errors import CancelledError, EncoderError, TaggerError
from tagger.model.artefacts import Model, save_model
from tagger.model.evaluation import judge
from tagger.model.quick import QuickStage
from tagger.model.training import Trainer
from tagger.services.home import Home
from tagger.services.jobs import fail_job
from tagger.services.library import current_review_pks
from tagger.services.models import ModelEntry, find_model, make_live
from tagger.services.suggesting import examples, open_model, open_reader
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import jobs, models, taxonomies


@dataclass(frozen=True)
class _Candidate:
    model: Model
    reviews: int
    verdict: Verdict


def run_job(home: Home, pk: int, watcher: Progress = silent) -> ModelEntry:
    """The caller holds the training lock. A job that was interrupted starts over."""

    def record(stage: str, fraction: float) -> None:
        with home.database.write() as connection:
            if not jobs.update(connection, pk, JobState.RUNNING, stage=stage, fraction=fraction):
                raise CancelledError("The run was cancelled.")

    recorded = throttled(record)

    def progress(stage: str, done: float, total: float) -> None:
        recorded(stage, done, total)
        watcher(stage, done, total)

    with home.database.write() as connection:
        jobs.update(connection, pk, JobState.QUEUED, state=JobState.RUNNING)
        job, entries = jobs.find(connection, pk), taxonomies.entries(connection)
    try:
        progress("Starting", 0, 0)
        assert job is not None
        entry = next(each for each in entries if each.pk == job.taxonomy_pk)
        return _conclude(home, pk, entry, _make_candidate(home, entry, job.request, progress))
    except TaggerError as error:
        fail_job(home, pk, str(error))
        raise
    except BaseException as error:
        fail_job(home, pk, f"The run stopped ({type(error).__name__}: {error}).")
        raise


def _make_candidate(
    home: Home, entry: TaxonomyEntry, request: JobRequest, progress: Progress
) -> _Candidate:
    taxonomy, live = load_taxonomy(home, entry), find_model(home, entry)
    reviewed = list(examples(home, current_review_pks(home, entry)))
    trainers: dict[str, Trainer] = {}

    def trainer(encoder: str) -> Trainer:
        if encoder not in trainers:
            quick = QuickStage(taxonomy, open_reader(home, encoder, progress), progress)
            trainers[encoder] = Trainer(quick, reviewed, progress)
        return trainers[encoder]

    try:
        current = open_model(home, live)
    except TaggerError:
        # Training anew is the remedy for a damaged model, so it must not need that model.
        if request.kind is JobKind.CALIBRATE:
            raise
        current = None
    if request.kind is JobKind.CALIBRATE and current:
        model = current
    else:
        encoder = request.encoder or (current or live).encoder
        model = trainer(encoder).train(request.method, request.minutes, home.settings.hptd_layers)
    mode = request.mode or (current.thresholds.mode if current else ThresholdMode.SINGLE)
    model = trainer(model.encoder).calibrate(model, mode)
    new_outcomes = trainer(model.encoder).outcomes(model, "Judging the new model")
    live_outcomes = None
    try:
        if current and new_outcomes:
            live_outcomes = trainer(current.encoder).outcomes(current, "Judging the live model")
    except EncoderError:  # likewise, choosing another encoder is the remedy for a lost one
        pass
    verdict = judge(new_outcomes, live_outcomes)
    if request.force and not verdict.promote:
        verdict = replace(verdict, promote=True, reason=f"{verdict.reason} Promotion was forced.")
    return _Candidate(model, len(reviewed), verdict)


def _conclude(home: Home, pk: int, entry: TaxonomyEntry, candidate: _Candidate) -> ModelEntry:
    model, verdict = candidate.model, candidate.verdict
    manifest = save_model(model, home.settings.models)
    with home.database.write() as connection:
        version = models.next_version(connection, entry.pk)
        if not jobs.update(
            connection, pk, JobState.RUNNING, state=JobState.DONE, model_version=version
        ):
            raise CancelledError("The run was cancelled.")
        live = next(each for each in taxonomies.entries(connection) if each.pk == entry.pk)
        if live.live_version != entry.live_version:
            verdict = replace(
                verdict, promote=False, reason="Another model was restored meanwhile."
            )
        made = ModelEntry(
            version,
            model.method,
            model.encoder,
            manifest,
            candidate.reviews,
            entry.live_version,
            verdict,
        )
        models.add(connection, entry.pk, made)
        if verdict.promote:
            make_live(connection, entry, version)
    return made
