"""The worker's loaded models. It reports their progress and their failures to the pages."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tagger.domain.progress import throttled
from tagger.errors import TaggerError
from tagger.services.home import Home
from tagger.services.suggesting import LiveModels, report_device, taxonomies_to_score
from tagger.services.taxonomies import TaxonomyEntry
from tagger.services.worker_report import update_worker_report

RETRY_SECONDS = 30
logger = logging.getLogger(__name__)


class Scorer:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._models = LiveModels(home, throttled(self._report))
        self._failures: dict[TaxonomyEntry | None, tuple[float, str]] = {}
        self._one_at_a_time = threading.Lock()

    def _report(self, stage: str, fraction: float) -> None:
        update_worker_report(self._home, stage=stage, fraction=fraction)

    def warm_up(self) -> None:
        with self._one_at_a_time, self._reported(None):
            report_device(self._home)
            self._models.warm_up()

    def due(self) -> list[TaxonomyEntry]:
        """One whose model fails waits a while, and holds up no other."""
        failed = {
            e for e, (at, _) in self._failures.items() if time.monotonic() < at + RETRY_SECONDS
        }
        return [entry for entry in taxonomies_to_score(self._home) if entry not in failed]

    def score(self) -> None:
        for entry in self.due():
            with self._one_at_a_time, self._reported(entry):
                self._models.score_waiting(entry)

    @contextmanager
    def _reported(self, entry: TaxonomyEntry | None) -> Iterator[None]:
        pks = (None, entry.pk if entry else None)
        failures = {e: why for e, why in self._failures.items() if (e.pk if e else None) not in pks}
        try:
            yield
        except Exception as error:
            expected = isinstance(error, TaggerError)
            cause = str(error) if expected else f"Scoring failed ({type(error).__name__}: {error})."
            logger.error(cause, exc_info=not expected)
            failures[entry] = time.monotonic(), cause
        self._failures = failures
        causes = dict.fromkeys(cause for _, cause in failures.values())
        update_worker_report(self._home, stage="", error=" ".join(causes))
