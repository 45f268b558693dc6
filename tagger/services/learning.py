"""Runs a training or calibration job. This imports torch, so the web process must not import it."""

from tagger.domain.progress import Progress, silent, throttled
from tagger.domain.training import JobKind, JobState
from tagger.errors import CancelledError, TaggerError
from tagger.services.candidates import checkpoint_path, conclude, make_candidate
from tagger.services.home import Home
from tagger.services.jobs import fail_job
from tagger.services.models import ModelEntry
from tagger.storage import jobs, taxonomies


def run_job(home: Home, pk: int, watcher: Progress = silent) -> ModelEntry:
    """The caller holds the training lock. An interrupted job resumes from its checkpoint."""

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
        made = conclude(home, pk, entry, make_candidate(home, entry, job, progress))
        if job.request.kind is JobKind.TRAIN:
            checkpoint_path(home, entry).unlink(missing_ok=True)
        return made
    except TaggerError as error:
        fail_job(home, pk, str(error))
        raise
    except BaseException as error:
        fail_job(home, pk, f"The run stopped ({type(error).__name__}: {error}).")
        raise
