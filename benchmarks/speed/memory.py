"""The peak memory of all the processes that this one has started, and of their children."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

SAMPLE_SECONDS = 0.25


@dataclass
class Peak:
    gigabytes: float = 0


def _gigabytes_of_children() -> float:
    """PSS shares a page out among those who map it. Only Linux has it, and USS leaves them out."""
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            used = child.memory_full_info()
            total += getattr(used, "pss", used.uss)
    return total / 1e9


@contextmanager
def watching_children() -> Iterator[Peak]:
    peak, ended = Peak(), threading.Event()

    def watch() -> None:
        while not ended.wait(SAMPLE_SECONDS):
            peak.gigabytes = max(peak.gigabytes, _gigabytes_of_children())

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield peak
    finally:
        ended.set()
        watcher.join()
