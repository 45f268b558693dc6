"""How long work reports on itself."""

import time
from collections.abc import Callable

# Called with the stage, the amount done and the total (0 if unknown). Raising stops the work.
Progress = Callable[[str, float, float], None]
SECONDS_TO_SEE_A_PACE = 3


def silent(stage: str, done: float, total: float) -> None:
    """Ignores a progress report, for work that nobody watches."""


def throttled(report: Callable[[str, float], None], seconds: float = 0.5) -> Progress:
    """Passes on the stage and the share done: at a new stage, and otherwise now and then."""
    last_stage, last_time = "", 0.0

    def progress(stage: str, done: float, total: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time >= seconds:
            last_stage, last_time = stage, time.monotonic()
            report(stage, min(1.0, done / total) if total else 0.0)

    return progress


def if_slow(progress: Progress, seconds: float = 1) -> Progress:
    """Passes reports on only once the work has taken some `seconds`.

    It is for one part of a longer job, whose own stage should not flicker for each quick part.
    """
    start = time.monotonic()

    def delayed(stage: str, done: float, total: float) -> None:
        if time.monotonic() - start >= seconds:
            progress(stage, done, total)

    return delayed


def part_of(progress: Progress, start: int, size: int, whole: int) -> Progress:
    """Turns the reports of work on a part of the items into reports on all of them."""
    return lambda stage, done, total: progress(stage, start + size * done / max(1, total), whole)


class Countdown:
    """Estimates what is left of a stage from its pace so far."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._stage, self._last = clock, "", 0.0
        self._first_time = self._first_fraction = 0.0

    def seconds_left(self, stage: str, fraction: float) -> float | None:
        """Estimates the seconds left of the stage, or gives None until there is a pace to go by."""
        # A stage may be resumed half way, or begin anew under the same name.
        if stage != self._stage or fraction < self._last:
            self._stage, self._first_time, self._first_fraction = stage, self._clock(), fraction
        self._last = fraction
        seconds, gained = self._clock() - self._first_time, fraction - self._first_fraction
        if seconds < SECONDS_TO_SEE_A_PACE or gained <= 0:
            return None
        return seconds * (1 - fraction) / gained
