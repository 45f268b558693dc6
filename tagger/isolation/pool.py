"""Starts the readers' processes, and stops one that takes too long or too much memory."""

import pickle
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import LifoQueue
from typing import Any

from tagger.errors import InputError, TaggerError, TooLargeError
from tagger.processes import start_module
from tagger.settings import MAX_READ_MEMORY, MAX_READ_SECONDS

PROCESSES = 2
WATCH_SECONDS = 0.05
IDLE_MEMORY = 500 * 2**20  # a process that holds more after a file is not kept
PIPE_BYTES = 2**16

Child = subprocess.Popen[bytes]


class Pool:
    """Child processes that run functions within limits of time and memory.

    It is safe to share between threads. Processes start when needed and are reused.
    """

    def __init__(self, seconds: float = MAX_READ_SECONDS, memory: int = MAX_READ_MEMORY) -> None:
        self._seconds, self._memory = seconds, memory
        self._idle: LifoQueue[Child | None] = LifoQueue()
        for _ in range(PROCESSES):
            self._idle.put(None)

    def call(self, name: str, *arguments: Any, progress: Callable[..., None] | None = None) -> Any:
        """Runs "module:function" in a child process, so that the caller need not import it.

        If `progress` is given the function gets one too, and each report restarts the time limit.
        """
        (outcome,) = self.call_each(name, [arguments], progress)
        if isinstance(outcome, TaggerError):
            raise outcome
        return outcome

    def call_each(
        self,
        name: str,
        calls: Sequence[tuple[Any, ...]],
        progress: Callable[..., None] | None = None,
    ) -> list[Any]:
        """Runs a function once for each tuple of arguments, and lists the results.

        Many quick calls go in one message. One that fails gives its error as its result.
        """
        outcomes: list[Any] = []
        while len(outcomes) < len(calls):
            child = self._idle.get()
            try:
                if child is None or child.poll() is not None:
                    child = _start()
                with _Watch(child, self._seconds, self._memory) as watch:
                    outcomes += _exchange(child, watch, name, calls[len(outcomes) :], progress)
            finally:
                self._idle.put(child)
        return outcomes


def _start() -> Child:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return start_module("tagger.isolation.child", bufsize=PIPE_BYTES, **pipes)


class _Watch(threading.Thread):
    """A thread that kills a child process which takes too long or too much memory.

    It watches from outside, since a parser's compiled code lets no thread beside it run.
    """

    def __init__(self, child: Child, seconds: float, memory: int) -> None:
        super().__init__(daemon=True)
        self._child, self._seconds, self._memory = child, seconds, memory
        self._ended = threading.Event()
        self.heard = time.monotonic()
        self.error = InputError("The parser crashed on it. The file is probably damaged.")

    def __enter__(self) -> _Watch:
        self.start()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._ended.set()
        self.join()
        # After a failure or an interruption, its reply would be taken for the next file's.
        if failure or self._held() > IDLE_MEMORY:
            self.kill()

    def run(self) -> None:
        while not self._ended.wait(WATCH_SECONDS):
            if time.monotonic() - self.heard > self._seconds:
                excess = f"{self._seconds:g} seconds"
            elif self._held() > self._memory:
                excess = f"{self._memory // 2**20:,} MB of memory"
            else:
                continue
            self.error = TooLargeError(f"Reading it took more than {excess}.")
            self.kill()
            break

    def _held(self) -> int:
        """Measures the memory that the child holds, in bytes."""
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self._child.pid)
            # On Windows, a virtual environment's python is a launcher with the real one below.
            family = [process, *process.children()] if psutil.WINDOWS else [process]
            return sum(each.memory_info().rss for each in family)
        return 0

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()


def _exchange(
    child: Child,
    watch: _Watch,
    name: str,
    calls: Sequence[tuple[Any, ...]],
    progress: Callable[..., None] | None,
) -> list[Any]:
    """Sends the calls to a child, and lists their outcomes up to any that ends the process."""
    assert child.stdin and child.stdout
    with suppress(OSError):  # the missing reply tells of it
        pickle.dump((name, [*calls], progress is not None), child.stdin, pickle.HIGHEST_PROTOCOL)
        child.stdin.flush()
    outcomes: list[Any] = []
    while len(outcomes) < len(calls):
        try:
            kind, values = pickle.load(child.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            watch.kill()
            return [*outcomes, watch.error]
        watch.heard = time.monotonic()
        if kind == "outcome":
            outcomes += values
        elif progress:
            progress(*values)
    return outcomes


# For taxonomies and catalogues. Documents have pools of their own, so that neither waits.
READERS = Pool()
