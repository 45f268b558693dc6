"""Makes a new model, judges it and stores it. The web process must not import this."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tagger.domain.progress import Progress
from tagger.domain.reviews import MOST_HELD_OUT, Example, Side, Split, on_side
from tagger.domain.training import JobKind, JobRequest, JobState, Verdict
from tagger.errors import CancelledError, EncoderError, TaggerError
from tagger.model.artefacts import Model, Source, save_model
from tagger.model.method import Run
from tagger.model.metrics import Outcome, outcome_of
from tagger.model.promotion import judge
from tagger.model.suggester import Suggester
from tagger.model.thresholds import Thresholds
from tagger.model.training import calibrate, train
from tagger.model.workbench import Readers, Workbench
from tagger.services.home import Home
from tagger.services.library import current_review_pks
from tagger.services.models import ModelEntry, find_model, make_live
from tagger.services.suggesting import examples, open_model
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import jobs, models, taxonomies


@dataclass(frozen=True)
class Candidate:
    model: Model
    reviews: int
    verdict: Verdict


def live_model_if_whole(home: Home, entry: TaxonomyEntry) -> Model | ModelEntry:
    """Training anew is the remedy for a damaged model, so it must not need that model."""
    live = find_model(home, entry)
    try:
        return open_model(home, live)
    except TaggerError:
        return live


def new_run(
    home: Home, live: Model | ModelEntry, request: JobRequest, split: Split, checkpoint: Path
) -> Run:
    """The live model hands down its encoders."""
    if isinstance(live, Model):
        encoder, sentence_encoder = live.encoder.name, live.sentence_encoder
    else:
        encoder, sentence_encoder = live.encoder, Source(home.settings.encoder)
    # One that was chosen for fine-tuning may be a poor sentence encoder.
    if request.method.uses_quick_stage and not live.method.uses_quick_stage:
        encoder = ""
    chosen = request.encoder or encoder or sentence_encoder.name
    return Run(request, split, chosen, sentence_encoder, checkpoint)


def checkpoint_path(home: Home, entry: TaxonomyEntry) -> Path:
    return home.settings.checkpoints / f"taxonomy-{entry.pk}"


def _outcomes(
    bench: Workbench, suggester: Suggester, judging: list[Example], stage: str
) -> list[Outcome]:
    tagged = suggester.for_examples(bench.batches(stage, judging), stored=True)
    return [outcome_of(bench.hierarchy.taxonomy, example, tags) for example, tags in tagged]


def make_candidate(
    home: Home, entry: TaxonomyEntry, job: jobs.Job, progress: Progress
) -> Candidate:
    # Leaving out later reviews lets an interrupted job resume, although reviewing went on.
    pks = [pk for pk in current_review_pks(home, entry) if pk <= job.last_review_pk]
    request, reviewed = job.request, list(examples(home, pks))
    judging = on_side(reviewed, Side.JUDGE)
    teaching = [each for each in reviewed if each.side is not Side.JUDGE]
    readers = Readers(home.settings, progress)
    bench = Workbench(load_taxonomy(home, entry), readers, teaching, judging)
    split = Split(on_side(reviewed, Side.TRAIN), on_side(reviewed, Side.TUNE))
    if request.kind is JobKind.CALIBRATE:
        live: Model | ModelEntry
        live = model = open_model(home, find_model(home, entry))
    else:
        live = live_model_if_whole(home, entry)
        model = train(bench, new_run(home, live, request, split, checkpoint_path(home, entry)))
    rule = live.thresholds if isinstance(live, Model) else Thresholds()
    modes, selection = [request.mode or rule.mode], request.selection or rule.selection
    (suggester,) = calibrate(bench, model, split.tune, modes, selection)
    bench.admit_judging()
    judging = judging[-MOST_HELD_OUT:]
    new_outcomes = _outcomes(bench, suggester, judging, "Judging the new model")
    live_outcomes = None
    # Choosing another encoder is the remedy for a lost one, so that must not fail here.
    with suppress(EncoderError):
        if isinstance(live, Model) and judging:
            rival = Suggester.open(bench, live)
            live_outcomes = _outcomes(bench, rival, judging, "Judging the live model")
    verdict = judge(new_outcomes, live_outcomes)
    if request.force and not verdict.promote:
        verdict = replace(verdict, promote=True, reason=f"{verdict.reason} Promotion was forced.")
    return Candidate(suggester.model, len(reviewed), verdict)


def conclude(home: Home, pk: int, entry: TaxonomyEntry, candidate: Candidate) -> ModelEntry:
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
            model.encoder.name,
            manifest,
            candidate.reviews,
            entry.live_version,
            verdict,
            model.effort,
        )
        models.add(connection, entry.pk, made)
        if verdict.promote:
            make_live(connection, entry, version)
    return made
