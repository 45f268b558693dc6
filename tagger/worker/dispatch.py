"""Starts the work that waits in the database, as soon as any process has stored it."""

import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from typing import Any, NoReturn

from tagger.services.home import Home

BUSY_SECONDS, IDLE_SECONDS = 0.02, 0.06  # between asking whether anything was written
LOOK_SECONDS = 1  # for work that only time makes due
AFTER_ERROR_SECONDS = 5
logger = logging.getLogger(__name__)

Work = tuple[Executor, Callable[..., object], tuple[Any, ...]]  # who calls what, with which values


def dispatch(home: Home, waiting: Callable[[], Iterable[Work]]) -> NoReturn:
    """Starts whatever work waits, for ever.

    The same work never runs twice at once. If it is still waiting afterwards, it runs again.
    """
    version, seen = home.database.change_watch(), None
    started: dict[Work, Future[float]] = {}
    while True:
        now = time.monotonic()
        ended = [work for work, run in started.items() if run.done() and run.result() <= now]
        for work in ended:
            del started[work]
        state = version(), now // LOOK_SECONDS
        if ended or state != seen:
            seen = state
            for work in waiting():
                if work not in started:
                    started[work] = work[0].submit(_attempt, *work[1:])
        time.sleep(BUSY_SECONDS if started else IDLE_SECONDS)


def _attempt(function: Callable[..., object], arguments: tuple[Any, ...]) -> float:
    """Calls the function, and returns the time from which it may be repeated."""
    try:
        function(*arguments)
    except Exception:
        logger.exception("The worker failed, and will try again.")
        return time.monotonic() + AFTER_ERROR_SECONDS
    return 0
