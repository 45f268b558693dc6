"""Spreads work over the cores. Torch, SciPy and ONNX Runtime release Python's lock as they work."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from itertools import chain, islice
from typing import Any

import torch

from tagger.domain.progress import Progress, silent

# Torch follows OMP_NUM_THREADS. Each thread holds a batch in memory, and takes turns at the lock.
CORES = min(8, torch.get_num_threads())
DOCUMENTS_AT_ONCE = 32
_inside = threading.local()


def work_alone() -> None:
    """Keeps torch and `map_in_threads` to the calling thread, which has a core to itself."""
    _inside.pool = True
    torch.set_num_threads(1)  # of this thread, and of those that start later


_pool = ThreadPoolExecutor(CORES, "model", work_alone)


def once[Result](make: Callable[[Any], Result]) -> cached_property[Result]:
    """Makes a cached property that is computed only once, although several threads ask for it."""
    lock = threading.RLock()

    def locked(owner: Any) -> Any:
        with lock:
            if make.__name__ not in vars(owner):
                vars(owner)[make.__name__] = make(owner)
            return vars(owner)[make.__name__]

    return cached_property(locked)


def in_batches[Item](
    items: Sequence[Item], progress: Progress = silent, stage: str = ""
) -> Iterator[Sequence[Item]]:
    """Yields the items in batches of equal size, at least one for each core."""
    rounds = math.ceil(len(items) / (CORES * DOCUMENTS_AT_ONCE))
    count = min(len(items), rounds * CORES)
    for number in range(count):
        progress(stage, number, count)
        yield items[len(items) * number // count : len(items) * (number + 1) // count]


def map_in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Does the work on each item in threads, and yields the results in order.

    It works only a little ahead of the caller. There is never more than a thread a core: work that
    is spread does its own parts in turn. A lone item is done here, so that its parts can be spread
    instead.
    """
    stream = iter(items)
    first = list(islice(stream, 2))
    if len(first) < 2 or CORES == 1 or hasattr(_inside, "pool"):
        yield from map(work, chain(first, stream))
    else:
        yield from in_order(lambda item: _pool.submit(work, item), chain(first, stream))


def in_order[Item, Result](
    start: Callable[[Item], Future[Result]], items: Iterable[Item]
) -> Iterator[Result]:
    """Starts each item's work a little ahead of the caller, and yields the results in order."""
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(start(item))
            if len(running) > 2 * CORES:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        # None may outlive the call, since the caller may go on to change what they read.
        for future in [each for each in running if not each.cancel()]:
            future.exception()
