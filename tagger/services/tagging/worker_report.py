"""What the worker tells the pages about itself, as they cannot ask torch."""

from dataclasses import asdict, dataclass
from typing import Any

from tagger.services.home import Home
from tagger.storage import options

_KEY = "worker"


@dataclass(frozen=True)
class WorkerReport:
    device: str = ""
    advice: str = ""  # about a GPU that torch cannot use
    stage: str = ""  # slow preparation, such as the encoder's download
    fraction: float = 0
    error: str = ""


def worker_report(home: Home) -> WorkerReport:
    with home.database.read() as connection:
        return WorkerReport(**options.get(connection, _KEY) or {})


def update_worker_report(home: Home, **changes: Any) -> None:
    with home.database.write() as connection:
        report = options.get(connection, _KEY) or asdict(WorkerReport())
        if report | changes != report:
            options.put(connection, _KEY, report | changes)
