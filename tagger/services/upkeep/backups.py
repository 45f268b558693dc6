"""Writes a home into one ZIP file while it is in use, and makes a new home of such a file."""

import hashlib
import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tagger.domain.progress import Progress, silent
from tagger.errors import ConflictError, InputError, TaggerError
from tagger.files import UNFINISHED, file_hash, flush, remove_unfinished, replacing
from tagger.model import manifests
from tagger.services.home import Home, has_database
from tagger.settings import DATABASE_FILE, LABEL_STUDIO_FILE, Settings
from tagger.storage.backends.sqlite import Sqlite
from tagger.storage.documents import documents
from tagger.storage.schema.base import now
from tagger.storage.sql.database import Database
from tagger.storage.taxonomy import taxonomies
from tagger.storage.training import models

FORMAT = 1
CONTENTS = "backup.json"
DATED = "tagger-????-??-??-??????.zip"
_MEMBER = re.compile(
    rf"{DATABASE_FILE}|{LABEL_STUDIO_FILE}|"
    r"originals/[0-9a-f]{2}/[0-9a-f]{64}|models/[0-9a-f]+\.\w+"
)


@dataclass(frozen=True)
class Backup:
    path: Path
    lacking: list[str]  # the uploads and live models that the home had lost, or had damaged


def back_up(home: Home, path: Path, progress: Progress = silent) -> Backup:
    """Writes a backup to a file, or into a folder, where it is named by the time in UTC.

    An incomplete backup never replaces a whole one.
    """
    incomplete = path / "tagger" if path.is_dir() else path.with_suffix("")
    incomplete = incomplete.with_name(f"{incomplete.name}-incomplete.zip")
    if path.is_dir():
        path /= f"tagger-{now():%Y-%m-%d-%H%M%S}.zip"
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")
    for each in (path, incomplete):
        if each.exists() and each.stat().st_size and not _is_backup(each):
            raise ConflictError(f"{each} exists and is no backup. Choose another name.")
    remove_unfinished(path.parent)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=UNFINISHED) as scratch:
        lacking = None
        while lacking is None:
            lacking = _write(home, written := Path(scratch, "backup.zip"), progress)
        with replacing(path := incomplete if lacking else path) as temporary:
            written.chmod(0o600)
            written.replace(temporary)
    return Backup(path, lacking)


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, CONTENTS).exists()


def _files(database: Database) -> dict[str, str]:
    with database.read() as connection:
        return documents.originals(connection)


@contextmanager
def _checked(path: Path) -> Iterator[Database]:
    database = Sqlite(path)
    try:
        if faults := database.faults():
            raise TaggerError(f"The database is damaged: {faults[0]}")
        yield database
    finally:
        database.engine.dispose()


def _damaged_models(home: Home, database: Database) -> Iterator[str]:
    with database.read() as connection:
        entries = taxonomies.entries(connection)
        live = [models.find(connection, each.pk, each.live_version) for each in entries]
    for entry, model in zip(entries, live, strict=True):
        if model and not manifests.is_whole(home.settings.models, model.manifest):
            yield f"the live model of {entry.name}"


def _write(home: Home, path: Path, progress: Progress) -> list[str] | None:
    """Writes the ZIP file, and returns what it lacks.

    It returns None if a file was erased meanwhile, which spoils the moment.
    """
    hashes: dict[str, str] = {}
    with zipfile.ZipFile(path, "w") as archive:

        def add(file: Path, name: str) -> str:
            digest, member = hashlib.sha256(), zipfile.ZipInfo(name, now().timetuple()[:6])
            with file.open("rb") as source, archive.open(member, "w", force_zip64=True) as target:
                while chunk := source.read(2**20):
                    digest.update(chunk)
                    target.write(chunk)
            return hashes.setdefault(name, digest.hexdigest())

        # Files never change, so the database sets the moment.
        progress("Copying the database", 0, 0)
        home.database.copy_to(copy := path.with_name(DATABASE_FILE))
        with _checked(copy) as database:
            files, lacking = _files(database), list(_damaged_models(home, database))
        add(copy, DATABASE_FILE)
        copy.unlink()
        for file in [*home.settings.models.glob("*"), *home.folder.glob(LABEL_STUDIO_FILE)]:
            if _MEMBER.fullmatch(name := file.relative_to(home.folder).as_posix()):
                add(file, name)
        bad = set(files)
        for number, hash_ in enumerate(files):
            progress("Copying the files", number, len(files))
            with suppress(FileNotFoundError):
                file = home.originals.path(hash_)
                if add(file, file.relative_to(home.folder).as_posix()) == hash_:
                    bad.remove(hash_)
        lacking += sorted(files[hash_] for hash_ in bad)
        contents = {"format": FORMAT, "sha256": hashes, "lacking": lacking}
        archive.writestr(CONTENTS, json.dumps(contents))
    return None if bad and not bad <= _files(home.database).keys() else lacking


def restore(settings: Settings, path: Path, progress: Progress = silent) -> Home:
    """Makes a new home of a backup. Everything is checked before the home gets any of it."""
    _require_unused(settings)
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.rmtree(staging := settings.home / ".restoring", ignore_errors=True)
    try:
        names = _unpack(path, staging, progress)
        progress("Checking the database", 0, 0)
        try:
            with _checked(staging / DATABASE_FILE):
                _require_unused(settings)
        except TaggerError as error:
            raise InputError(str(error).replace(str(staging / DATABASE_FILE), str(path))) from error
        # The database goes last, since it is what makes the folder a home.
        for name in sorted(names, key=DATABASE_FILE.__eq__):
            (target := settings.home / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(target)
        flush(settings.home)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return Home(settings)


def lacking_in(path: Path) -> list[str]:
    """Lists the uploads and live models that a backup says it lacks."""
    with zipfile.ZipFile(path) as archive:
        return list(json.loads(archive.read(CONTENTS))["lacking"])


def _require_unused(settings: Settings) -> None:
    # SQLite would apply a log that was left behind to the restored database.
    if has_database(settings) or any(settings.home.glob(f"{DATABASE_FILE}-*")):
        raise ConflictError(
            f"{settings.home} holds a database or its log, and is never overwritten. Restore into "
            "a new folder: tagger --home NEW_FOLDER restore FILE"
        )


def _unpack(path: Path, folder: Path, progress: Progress) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            contents = json.loads(archive.read(CONTENTS))
            if contents["format"] > FORMAT:
                raise InputError(f"{path} was written by a newer release. Upgrade Tagger.")
            hashes: dict[str, str] = contents["sha256"]
            if DATABASE_FILE not in hashes or not all(map(_MEMBER.fullmatch, hashes)):
                raise ValueError("its list of files is wrong")
            size = sum(archive.getinfo(name).file_size for name in hashes)
            if size > shutil.disk_usage(folder.parent).free:
                raise InputError(f"{path} needs {size / 1e6:,.0f} MB, which that disk lacks.")
            for number, (name, hash_) in enumerate(hashes.items()):
                progress("Unpacking", number, len(hashes))
                with replacing(folder / name) as file:
                    with archive.open(name) as source, file.open("wb") as target:
                        shutil.copyfileobj(source, target)
                    if file_hash(file) != hash_:
                        raise ValueError(f"{name} has changed")
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{path} is damaged, or is no backup of Tagger's ({error}). Try another backup."
        ) from error
    return list(hashes)
