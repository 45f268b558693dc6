"""How long work reports on itself."""

import time
from collections.abc import Callable

# Called with the stage, the amount done and the total (0 if unknown). Raising stops the work.
Progress = Callable[[str, float, float], None]


def silent(stage: str, done: float, total: float) -> None:
    """The progress report of work that nobody watches."""


def throttled(report: Callable[[str, float], None], seconds: float = 0.5) -> Progress:
    """Passes on the stage and the share done: at a new stage, and otherwise now and then."""
    last_stage, last_time = "", 0.0

    def progress(stage: str, done: float, total: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time >= seconds:
            last_stage, last_time = stage, time.monotonic()
            report(stage, min(1.0, done / total) if total else 0.0)

    return progress
