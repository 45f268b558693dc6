"""Has the worker make backups at intervals, and keep the newest."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from tagger.errors import InputError, TaggerError, explained
from tagger.services.home import Home
from tagger.services.upkeep.backups import DATED, back_up
from tagger.storage import options
from tagger.storage.schema.base import now

RETRY_HOURS, GRACE_HOURS = 1, 6
_KEY = "backups"


@dataclass(frozen=True)
class BackupSchedule:
    folder: str
    hours: float
    kept: int
    since: str = field(default_factory=lambda: now().isoformat())  # times are in ISO form
    tried: str = ""
    succeeded: str = ""
    problem: str = ""

    @property
    def is_due(self) -> bool:
        hours = self.hours if self.succeeded == self.tried else min(self.hours, RETRY_HOURS)
        return not self.tried or now() >= datetime.fromisoformat(self.tried) + timedelta(
            hours=hours
        )

    @property
    def fault(self) -> str:
        """What is wrong with the backups, or nothing if the last one was whole and on time."""
        last = datetime.fromisoformat(self.succeeded or self.since)
        is_overdue = now() > last + timedelta(hours=self.hours + GRACE_HOURS)
        return self.problem or f"A backup is overdue. Is a worker running? {self}" * is_overdue

    def __str__(self) -> str:
        last = (
            f"The last was on {self.succeeded.replace('T', ' at ')} UTC."
            if self.succeeded
            else "None has been made yet."
        )
        return f"Every {self.hours:g} hours into {self.folder}, keeping {self.kept}. {last}"


def load(home: Home) -> BackupSchedule | None:
    with home.database.read() as connection:
        saved = options.get(connection, _KEY)
    return BackupSchedule(**saved) if saved else None


def save(home: Home, schedule: BackupSchedule | None) -> None:
    if schedule and not Path(schedule.folder).is_dir():
        raise InputError(f"Scheduled backups need a folder, and {schedule.folder} is none.")
    with home.database.write() as connection:
        options.put(connection, _KEY, schedule and asdict(schedule))


def back_up_if_due(home: Home) -> None:
    """Makes a backup if one is due. Older ones are deleted only after a success."""
    if not ((schedule := load(home)) and schedule.is_due):
        return
    folder, time = Path(schedule.folder), now().isoformat(timespec="seconds")
    try:
        if not folder.is_dir():
            raise InputError(f"The folder {folder} is gone. Mount or create it again.")
        made = back_up(home, folder)
        problem = "The last backup is incomplete, so older ones are kept. Run 'tagger doctor'."
        # The older ones may hold the only whole copy of those.
        for old in [] if made.lacking else sorted(folder.glob(DATED))[: -schedule.kept]:
            old.unlink()
        after = replace(schedule, tried=time, succeeded=time, problem=problem * bool(made.lacking))
    except (TaggerError, OSError) as error:
        after = replace(schedule, tried=time, problem=f"The last backup failed. {explained(error)}")
    with home.database.write() as connection:
        if options.get(connection, _KEY) == asdict(schedule):
            options.put(connection, _KEY, asdict(after))
