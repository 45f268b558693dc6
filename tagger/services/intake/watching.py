"""Adds the files that are dropped into the watched folder, and leaves them as they are."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from tagger.domain.accounts import AccountRole, User
from tagger.domain.documents import Batch, storable
from tagger.errors import InputError
from tagger.services.home import Home
from tagger.services.intake import unpack
from tagger.services.intake.add import Intake
from tagger.services.intake.watched_files import WatchedFile, watched_files_in
from tagger.storage import options
from tagger.storage.documents import watched_files

ADDER = User("watched folder", AccountRole.REVIEWER)
QUIET_SECONDS = 10
CUT_SHORT_SECONDS = 600  # a PDF without its end may still be on its way
LISTED = 100
_KEY = "watched_folder"


@dataclass(frozen=True)
class WatchStatus:
    folder: Path
    problems: list[str]


def check_folder(home: Path, folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"The watched folder {folder} does not exist, or is no folder.")
    if home.is_relative_to(folder) or folder.is_relative_to(home):
        raise InputError("Neither the watched folder nor Tagger's home can lie inside the other.")


def status(home: Home) -> WatchStatus | None:
    with home.database.read() as connection:
        saved = options.get(connection, _KEY)
    return WatchStatus(Path(saved["folder"]), saved["problems"]) if saved else None


def save_status(home: Home, now: WatchStatus | None) -> None:
    """Stores the watched folder's status for the pages. None says that no folder is watched."""
    if status(home) != now:
        with home.database.write() as connection:
            options.put(connection, _KEY, now and {**vars(now), "folder": str(now.folder)})


class Watcher:
    def __init__(
        self, home: Home, folder: Path, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._home, self._folder, self._clock = home, folder, clock
        # By our own clock, since a copy keeps its old time and a file server has another.
        self._first_seen: dict[str, float] = {}
        self._problems: dict[str, list[str]] = {}
        with home.database.read() as connection:
            self._done = watched_files.signatures(connection)

    def look(self) -> None:
        """Looks through the folder once, adds the new files that are quiet, and notes problems."""
        try:
            check_folder(self._home.folder, self._folder)
        except InputError as error:
            save_status(self._home, WatchStatus(self._folder, [str(error)]))
            return
        problems: list[str] = []
        found, now = watched_files_in(self._folder, problems), self._clock()
        new = [each for each in found if each.signature not in self._done]
        self._first_seen = {d.signature: self._first_seen.get(d.signature, now) for d in new}
        batch = Batch(name := f"Watched folder, {date.today()}", name)
        intake = Intake(self._home, ADDER, batch=batch)
        for file in new:
            quiet = now - self._first_seen[file.signature]
            if quiet >= QUIET_SECONDS and file.signature not in self._problems:
                self._add(intake, file, patient=quiet < CUT_SHORT_SECONDS)
        self._problems = {
            s: self._problems[s] for d in found if (s := d.signature) in self._problems
        }
        problems += [line for lines in self._problems.values() for line in lines]
        save_status(self._home, WatchStatus(self._folder, list(map(storable, problems[:LISTED]))))

    def _add(self, intake: Intake, file: WatchedFile, patient: bool) -> None:
        told, any_added = intake.report, False
        told.failures.clear()
        told.notes.clear()
        told.tally.misses.clear()
        with unpack.noting_refusal(told.failures, file.names[0]):
            if not (files := file.load(patient)):
                return
            for given in unpack.unpacked(files, told.failures):
                with unpack.noting_refusal(told.failures, given.name):
                    intake.add(given)
                    any_added = True
        unmatched = [f"{file.names[0]}: {told.warning()}"] * bool(told.tally.misses)
        if problems := [*map(str, told.failures), *told.notes, *unmatched][:LISTED]:
            self._problems[file.signature] = problems
        # What is remembered never comes back from the bin. The rest is tried at the next start.
        if any_added:
            with self._home.database.write() as connection:
                watched_files.add(connection, file.signature)
            self._done.add(file.signature)
