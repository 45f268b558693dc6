"""Runs the calls that wait for the model, on threads that the pages do not need."""

from collections.abc import Callable

from anyio import CapacityLimiter, to_thread

from tagger.errors import TaggerError

MOST_WAITING = 64


class WaitingRoom:
    """Runs a limited number of calls on threads of their own, and refuses any beyond that."""

    def __init__(self, places: int = MOST_WAITING) -> None:
        self._threads, self._free = CapacityLimiter(places), places

    async def run[Result](self, call: Callable[[], Result]) -> Result:
        if not self._free:
            raise TaggerError("Too many calls are waiting for suggestions. Try again shortly.")
        self._free -= 1
        try:
            return await to_thread.run_sync(call, limiter=self._threads)
        finally:
            self._free += 1
