"""Shares a long job out among copies of this process, since threads take turns at Python's lock."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any

import torch

from tagger import processes
from tagger.errors import TaggerError
from tagger.model.runtime import threads
from tagger.model.runtime.threads import in_order, map_in_threads, work_alone

FEWEST_A_CORE = 3  # items; fewer do not repay the copying
_work: Callable[[Any], Any]  # in a copy


def map_in_forks[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Does the work on each item in forked processes, and yields the results in order.

    It is for work that keeps nothing in memory, reports no progress and needs no home. With few
    items, or where it may not fork, it uses `map_in_threads`.
    """
    stream, fewest = iter(items), FEWEST_A_CORE * threads.CORES
    first = list(islice(stream, fewest)) if _may_fork() else []
    if len(first) < fewest:
        yield from map_in_threads(work, chain(first, stream))
        return
    yield work(first.pop(0))  # so that the copies inherit what it loads
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(threads.CORES, context, _enter, (work,)) as pool:
        try:
            results = in_order(lambda item: pool.submit(_do, item), chain(first, stream))
            yield from map(pickle.loads, results)
        except BrokenProcessPool as error:
            raise TaggerError("A scoring process was killed. Memory may be short.") from error


def _may_fork() -> bool:
    """Tells whether this process may fork.

    A user's program may not, nor may the worker, whose other threads may hold locks.
    """
    in_command = processes.is_tagger and threading.current_thread() is threading.main_thread()
    on_cpu = not torch.cuda.is_initialized()
    return sys.platform == "linux" and threads.CORES > 1 and in_command and on_cpu


def _enter(work: Callable[[Any], Any]) -> None:
    global _work
    _work, processes.is_tagger = work, False
    gc.freeze()  # or a collection would copy every page, and close the parent's connections
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    work_alone()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: Any) -> bytes:
    # The pool's own pickler would put tensors in shared memory, of which containers have little.
    return pickle.dumps(_work(item))
