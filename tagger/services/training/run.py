"""Runs a training or calibration job. This imports torch."""

from collections.abc import Iterator
from contextlib import contextmanager

from tagger.domain.jobs import JobKind
from tagger.domain.training.runs import Curve
from tagger.model.runtime.devices import choose_device
from tagger.services.jobs.running import RunningJob
from tagger.services.tagging.versions import ModelEntry
from tagger.services.taxonomy.taxonomies import list_taxonomies
from tagger.services.training.new_model import checkpoint_path, make_model, store_model


class _WithCurve:
    """Reports a job's progress, and with it the curve of its fine-tuning."""

    def __init__(self, running: RunningJob) -> None:
        self._running = running

    def __call__(self, stage: str, done: float, total: float) -> None:
        self._running.progress(stage, done, total)

    @contextmanager
    def fine_tuning(self, curve: Curve) -> Iterator[None]:
        # Until a resumed run comes here, its row keeps the curve from before.
        self._running.details.update(curve=vars(curve), fine_tuning=True)
        yield
        self._running.details.update(fine_tuning=False)


def run_training(running: RunningJob) -> ModelEntry:
    """Makes a model, and promotes it if it has earned that. It resumes from its checkpoint."""
    home, job, device = running.home, running.job, choose_device(running.home.settings.device)
    running.note(device=str(device), fine_tuning=False)
    entry = next(each for each in list_taxonomies(home) if each.pk == job.taxonomy_pk)
    with device.out_of_memory_named():
        made = store_model(running, entry, make_model(home, entry, job, _WithCurve(running)))
    if job.kind is JobKind.TRAIN:
        checkpoint_path(home, entry).unlink(missing_ok=True)
    return made
