"""Scores and answers with the loaded models, and reports progress and failures to the pages."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tagger.domain.progress import throttled
from tagger.errors import NotFoundError, TaggerError, explained
from tagger.services.home import Home
from tagger.services.tagging.backlog import Backlog, taxonomies_to_score
from tagger.services.tagging.live_models import LiveModels, report_device
from tagger.services.tagging.worker_client import Answer, Question
from tagger.services.tagging.worker_report import update_worker_report
from tagger.services.taxonomy.taxonomies import TaxonomyEntry

RETRY_SECONDS = 30
# The backlog waits for a lull in the questions, but not so long that it never moves.
LULL_SECONDS, GIVE_WAY_SECONDS = 0.2, 5
logger = logging.getLogger(__name__)


def _logged(error: Exception) -> str:
    expected = isinstance(error, TaggerError | OSError)
    cause = explained(error) if expected else f"Scoring failed ({type(error).__name__}: {error})."
    logger.error(cause, exc_info=not expected)
    return cause


class TaggingWork:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._models = LiveModels(home, throttled(self._report))
        self._backlog = Backlog(home, self._models)
        self._failures: dict[TaxonomyEntry | None, tuple[float, str]] = {}
        self._one_at_a_time = threading.Lock()
        self._lull_from = 0.0

    def _report(self, stage: str, fraction: float) -> None:
        update_worker_report(self._home, stage=stage, fraction=fraction)

    def warm_up(self) -> None:
        with self._one_at_a_time, self._reported(None):
            report_device(self._home)
            self._models.warm_up()

    def due(self) -> list[TaxonomyEntry]:
        """Lists the taxonomies with documents to score. One whose model fails waits a while."""
        failed = {
            e for e, (at, _) in self._failures.items() if time.monotonic() < at + RETRY_SECONDS
        }
        return [entry for entry in taxonomies_to_score(self._home) if entry not in failed]

    def score(self) -> None:
        for entry in self.due():
            deadline = time.monotonic() + GIVE_WAY_SECONDS
            while time.monotonic() < min(deadline, self._lull_from):
                time.sleep(LULL_SECONDS / 4)
            found = False
            with self._one_at_a_time, self._reported(entry):
                found = self._backlog.score_waiting(entry)
            if not found:  # other workers have the rest
                time.sleep(LULL_SECONDS)

    def answer(self, question: Question) -> Answer:
        self._lull_from = math.inf
        try:
            with self._one_at_a_time:
                return self._models.answer(question)
        except Exception as error:
            return error if isinstance(error, NotFoundError) else TaggerError(_logged(error))
        finally:
            self._lull_from = time.monotonic() + LULL_SECONDS

    @contextmanager
    def _reported(self, entry: TaxonomyEntry | None) -> Iterator[None]:
        pks = (None, entry.pk if entry else None)
        failures = {e: why for e, why in self._failures.items() if (e.pk if e else None) not in pks}
        try:
            yield
        except Exception as error:
            failures[entry] = time.monotonic(), _logged(error)
        self._failures = failures
        causes = dict.fromkeys(cause for _, cause in failures.values())
        update_worker_report(self._home, stage="", error=" ".join(causes))
