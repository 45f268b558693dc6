"""Finds the files in a folder that others write to, and tells when one is complete."""

import hashlib
import os
import re
import signal
import stat
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tagger.files import CLUTTER, read_file
from tagger.services.intake.unpack import SUBJECT_FILE, File

# What browsers, FTP clients and sync tools call a file until it is whole.
_UNFINISHED = re.compile(r"(\.(part|partial|filepart|crdownload|download|te?mp|!qb)|~)$", re.I)


@dataclass(frozen=True)
class WatchedFile:
    """A file, or a document together with Annif's file of its subjects."""

    folder: Path
    names: tuple[str, ...]  # paths within the folder
    signature: str  # changes with any write

    def load(self, patient: bool) -> list[File]:
        """Reads its files, if they are complete.

        It gives none while one is still written, or, if `patient`, a PDF lacks its end.
        """
        paths = [self.folder / name for name in self.names]
        with suppress(OSError):  # gone again
            if any(map(_is_open_for_writing, paths)):
                return []
            contents = list(map(read_file, paths))
            cut_short = any(c.startswith(b"%PDF-") and b"%%EOF" not in c[-2048:] for c in contents)
            now = _signature({name: (self.folder / name).lstat() for name in self.names})
            if now == self.signature and not (patient and cut_short):
                pairs = zip(self.names, contents, strict=True)
                return [File(name, partial(bytes, content)) for name, content in pairs]
        return []


def watched_files_in(folder: Path, problems: list[str]) -> list[WatchedFile]:
    found = dict(_files(folder, problems))
    paired = {name[:-4] for name in found if SUBJECT_FILE.search(name)}
    groups: dict[str, dict[str, os.stat_result]] = defaultdict(dict)
    for name in sorted(found):
        is_pair = name[:-4] in paired and name.lower().endswith((".txt", ".pdf", ".key", ".tsv"))
        groups[f"{name[:-4]}/" if is_pair else name][name] = found[name]
    return [WatchedFile(folder, tuple(group), _signature(group)) for group in groups.values()]


def _files(folder: Path, problems: list[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Yields the wanted files below the folder, each with its size and times.

    No link is followed: whoever can drop a file could otherwise have any other read.
    """

    def note(error: OSError) -> None:
        problems.append(f"{error.filename}: It cannot be opened: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = filter(_is_wanted, folders)
        within = Path(parent).relative_to(folder)
        for name in filter(_is_wanted, names):
            with suppress(OSError):
                if stat.S_ISREG((facts := os.lstat(f"{parent}/{name}")).st_mode):
                    yield str(within / name), facts


def _is_wanted(name: str) -> bool:
    return not (CLUTTER.match(name) or _UNFINISHED.search(name))


def _signature(files: dict[str, os.stat_result]) -> str:
    """Hashes the files' names, sizes and times. As a hash, it keeps no erased document's name."""
    facts = [(name, each.st_size, each.st_mtime_ns) for name, each in files.items()]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def _is_open_for_writing(path: Path) -> bool:
    """Says whether a program has the file open for writing, as far as the system tells.

    Linux grants a read lease only if nobody writes, and Windows refuses to open the file.
    """
    try:
        with path.open("rb") as file:
            if sys.platform == "linux":
                import fcntl

                # A writer that comes just now sends a signal, and the usual one would kill us.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except PermissionError:
        return sys.platform == "win32"
    except OSError:  # a file system without leases
        pass
    return False
