"""Runs a training or calibration job. This imports torch, so the web process must not import it."""

from dataclasses import asdict

from tagger.domain.jobs import JobKind, JobState
from tagger.domain.progress import Countdown, Progress, silent, throttled
from tagger.domain.training.runs import Curve
from tagger.errors import CancelledError, TaggerError, explained
from tagger.model.runtime.devices import choose_device
from tagger.services.home import Home
from tagger.services.tagging.versions import ModelEntry
from tagger.services.training.new_model import checkpoint_path, conclude, make_model
from tagger.services.training.requests import fail_job
from tagger.storage import jobs
from tagger.storage.schema.base import now
from tagger.storage.taxonomy import taxonomies


class _Recorder:
    """Keeps the job's row up to date, and stops the work once the job is cancelled."""

    def __init__(self, home: Home, pk: int, watcher: Progress) -> None:
        self._home, self._pk, self._watcher = home, pk, watcher
        self._countdown, self._now_and_then = Countdown(), throttled(self._record)
        self._curve: Curve | None = None

    def __call__(self, stage: str, done: float, total: float) -> None:
        self._now_and_then(stage, done, total)
        self._watcher(stage, done, total)

    def follow(self, curve: Curve) -> None:
        self._curve = curve

    def _record(self, stage: str, fraction: float) -> None:
        # Until a resumed run is fine-tuning again, the row keeps the curve from before.
        curve = {"curve": asdict(self._curve)} if self._curve else {}
        left = self._countdown.seconds_left(stage, fraction)
        self.write(stage=stage, fraction=fraction, seconds_left=left, **curve)

    def write(self, **values: object) -> None:
        with self._home.database.write() as connection:
            if not jobs.update(connection, self._pk, JobState.RUNNING, **values):
                raise CancelledError("The run was cancelled.")


def run_job(home: Home, pk: int, watcher: Progress = silent) -> ModelEntry:
    """The caller holds the training lock. An interrupted job resumes from its checkpoint."""
    progress = _Recorder(home, pk, watcher)
    with home.database.write() as connection:
        jobs.update(connection, pk, JobState.QUEUED, state=JobState.RUNNING, started=now())
        job, entries = jobs.find(connection, pk), taxonomies.entries(connection)
    try:
        progress("Starting", 0, 0)
        progress.write(device=str(device := choose_device(home.settings.device)))
        assert job is not None
        entry = next(each for each in entries if each.pk == job.taxonomy_pk)
        with device.out_of_memory_named():
            made = conclude(home, pk, entry, make_model(home, entry, job, progress))
        if job.request.kind is JobKind.TRAIN:
            checkpoint_path(home, entry).unlink(missing_ok=True)
        return made
    except (TaggerError, OSError) as error:
        fail_job(home, pk, explained(error))
        raise
    except BaseException as error:
        fail_job(home, pk, f"The run stopped ({type(error).__name__}: {error}).")
        raise
