"""Keeps every reader's process busy, for a caller that goes through files in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import TypeVar

from tagger.isolation.pool import PROCESSES

AHEAD = 2 * PROCESSES  # each holds a file in memory
Item = TypeVar("Item")
Result = TypeVar("Result")


def overlapped(
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Callable[[], Result]]]:
    """Yields each item with a function that waits for its result, or raises its error."""
    started: deque[tuple[Item, AsyncResult[Result]]] = deque()
    # Its threads are daemons, unlike an executor's, so that Ctrl+C waits for no long scan.
    with ThreadPool(PROCESSES) as threads:
        for item in items:
            started.append((item, threads.apply_async(work, (item,))))
            if len(started) > AHEAD:
                first, result = started.popleft()
                yield first, result.get
        for item, result in started:
            yield item, result.get
