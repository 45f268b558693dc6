"""Keeps every reader's process busy, for a caller that goes through files in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import AsyncResult, ThreadPool

from tagger.isolation.pool import PROCESSES

# Handing a small file over takes as long as reading it, so such files go in groups.
GROUP_BYTES, GROUP_FILES = 2**16, 64
# What is held in memory: this many bytes, or else enough groups to go round.
AHEAD_BYTES, AHEAD_GROUPS = 2**22, 2 * PROCESSES


def overlapped[Item, Result](
    work: Callable[[list[Item]], list[Result]], items: Iterable[Item], size: Callable[[Item], int]
) -> Iterator[tuple[Item, Result]]:
    """Yields each item with its result. The work starts at once, and stays ahead of the caller."""
    # Its threads are daemons, unlike an executor's, so that Ctrl+C waits for no long scan.
    threads, groups = ThreadPool(PROCESSES), _grouped(items, size)
    started: deque[tuple[list[Item], int, AsyncResult[list[Result]]]] = deque()

    def start_more() -> None:
        while len(started) <= AHEAD_GROUPS or sum(held for _, held, _ in started) < AHEAD_BYTES:
            if not (following := next(groups, None)):
                return
            started.append((*following, threads.apply_async(work, following[:1])))

    def in_order() -> Iterator[tuple[Item, Result]]:
        with threads:
            while started:
                group, _, results = started.popleft()
                yield from zip(group, results.get(), strict=True)
                start_more()

    start_more()
    return in_order()


def _grouped[Item](
    items: Iterable[Item], size: Callable[[Item], int]
) -> Iterator[tuple[list[Item], int]]:
    """Gathers small items into groups, and yields each group with its size."""
    group: list[Item] = []
    total = 0
    for item in items:
        own = max(size(item), GROUP_BYTES // GROUP_FILES)
        if group and total + own > GROUP_BYTES:
            yield group, total
            group, total = [], 0
        group.append(item)
        total += own
    if group:
        yield group, total
