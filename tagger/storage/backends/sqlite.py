"""The database as one file, for the processes of one machine."""

import os
import re
import sqlite3
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path

import sqlalchemy as sa

from tagger.errors import DISK_FULL, NOT_WRITABLE, ConflictError, TaggerError
from tagger.files import replacing
from tagger.storage.backends import migrating
from tagger.storage.documents import copies
from tagger.storage.schema import search
from tagger.storage.sql.database import Connection, Database

EARLIER = "earlier"  # the folder of the copies from before an upgrade or a move
CACHE_KILOBYTES = 24_000  # for each connection
LOG_WAIT_MILLISECONDS = 2000
_RESTORE = "Restore a backup into a new home, with 'tagger restore'."
_REMEDIES = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: "The disk may be full, or failing. Check it, and try again.",
    sqlite3.SQLITE_READONLY: NOT_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: NOT_WRITABLE,
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_BUSY: "Another program has been writing to it for a minute. Try again.",
}


class Sqlite(Database):
    is_shared = False

    def __init__(self, path: Path) -> None:
        self._path, self.name = path, str(path)
        self.queue_address = f"sqlite:///{path.with_name('queue.db')}"
        # SQLite would need to create its log even to read.
        frozen = not (os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists())
        # SQLite takes no host, so a network share's name must stay in the path.
        uri = re.sub("^file://(?!/)", "file:////", path.absolute().as_uri())
        address = f"{uri}?immutable={frozen:d}"

        def connect() -> sqlite3.Connection:
            # Autocommit in the driver leaves BEGIN to `read` and `write`.
            return _configured(
                sqlite3.connect(
                    address, timeout=60, isolation_level=None, check_same_thread=False, uri=True
                )
            )

        self.engine = sa.create_engine(
            "sqlite://", creator=connect, poolclass=sa.QueuePool, max_overflow=-1
        )
        try:
            self._upgrade()
        except BaseException:
            self.engine.dispose()  # which takes its log files away again
            raise

    def read(self) -> AbstractContextManager[Connection]:
        return self._connection("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        return self._connection("BEGIN IMMEDIATE")

    @contextmanager
    def alone(self) -> Iterator[Connection]:
        """Opens a transaction that keeps all other processes out.

        It refuses if another process has the database open.
        """
        self.engine.dispose()
        try:
            with self._connection("PRAGMA busy_timeout = 0") as connection:
                try:
                    connection.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE").close()
                    connection.exec_driver_sql("BEGIN EXCLUSIVE")
                except sa.exc.OperationalError as error:
                    raise ConflictError(
                        f"{self.name} is in use. Stop Tagger's server, workers and commands first."
                    ) from error
                yield connection
        finally:
            self.engine.dispose()

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            try:
                held.enter_context(
                    FileLock(self._path.with_name(f"{name}.lock"), -1 if wait else 0)
                )
                had = True
            except Timeout:
                had = False
            yield had

    def try_locks(self, names: Sequence[str], most: int = 1) -> AbstractContextManager[list[str]]:
        return nullcontext(list(names[:most]))  # a file has one worker at a time

    def change_watch(self) -> Callable[[], Hashable]:
        # SQLite counts the commits of other connections, so this one only ever asks.
        connection = self.engine.connect()
        return lambda: connection.exec_driver_sql("PRAGMA data_version").scalar_one()

    def copy_to(self, path: Path) -> None:
        with self.read() as source, closing(sqlite3.connect(path)) as target:
            try:
                source.connection.backup(target)
            except sqlite3.DatabaseError as error:
                raise TaggerError(
                    f"{self.name} cannot be copied to {path.parent}: {_explained(error)}"
                ) from error

    def drop_remains(self) -> None:
        # The log holds earlier states of pages. If a long reader is in the way, it stays a while.
        with self.engine.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOG_WAIT_MILLISECONDS}")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
            connection.invalidate()  # so that nobody else gets its short patience

    def faults(self) -> list[str]:
        with self.read() as connection:
            # SQLite checks the search index against what this connection last saw of it, and
            # takes another's changes for damage. A search makes it look again.
            connection.exec_driver_sql("SELECT 1 FROM search LIMIT 1").close()
            found = connection.exec_driver_sql("PRAGMA integrity_check(5)").scalars().all()
            if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                found = [*found, f"A row of {broken[0]} refers to a missing one of {broken[2]}"]
        return [f"{fault}. {_RESTORE}" for fault in found if fault != "ok"]

    def _failure(self, error: sa.exc.DBAPIError) -> TaggerError | None:
        if type(error) not in (sa.exc.DatabaseError, sa.exc.OperationalError):
            return None
        return TaggerError(f"The database {self.name} cannot be used: {_explained(error.orig)}")

    def _revision(self) -> str | None:
        with self.read() as connection:
            return migrating.current(connection)

    def _upgrade(self) -> None:
        if migrating.is_newest(self._revision(), self.name):
            return
        # Switching to the write-ahead log does not wait for other connections, hence the lock.
        with self.lock("migration"):
            if migrating.is_newest(revision := self._revision(), self.name):
                return
            if revision:
                with replacing(self._path.with_name(EARLIER) / f"revision-{revision}.db") as copy:
                    self.copy_to(copy)
            # SQLite alters a table by copying and dropping it, and the drop would cascade.
            opening = "PRAGMA journal_mode = WAL", "PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE"
            with self._connection(*opening) as connection:
                migrating.run("upgrade", connection)
                if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                    raise TaggerError(
                        f"{self.name} was left as it is: upgrading it would orphan {broken[0]}."
                    )
                copies.add_missing(connection)
        self.engine.dispose()  # so that no connection without foreign keys is used again


def _explained(error: BaseException | None) -> str:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the higher bits only refine it
    return f"{error}. {_REMEDIES.get(kind, '')}".strip()


def _configured(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    # Always, or a text that is erased later would survive in pages that were freed earlier.
    connection.execute("PRAGMA secure_delete = ON")
    # Enough for the index of sketches, which an import reads and writes all over.
    connection.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
    for function in (search.search_terms, search.sort_key):
        connection.create_function(function.__name__, 1, function, deterministic=True)
    return connection
