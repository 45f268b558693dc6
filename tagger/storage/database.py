"""Opens the SQLite file, migrates it, and hands out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import sqlalchemy as sa

from tagger.errors import TaggerError
from tagger.resources import MIGRATIONS
from tagger.storage import copies

Connection = sa.Connection
CACHE_KILOBYTES = 24_000  # for each connection


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        url = sa.URL.create("sqlite", database=str(path))
        # Autocommit in the driver leaves BEGIN to `_transaction`.
        arguments = {"timeout": 60, "isolation_level": None}
        self.engine = sa.create_engine(url, connect_args=arguments, max_overflow=-1)
        sa.event.listen(self.engine, "connect", _configure)
        self._migrate()

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        """Takes the write lock first, so that writers queue instead of failing half way."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                for statement in opening:
                    connection.exec_driver_sql(statement).close()
                yield connection
        except sa.exc.DatabaseError as error:
            if type(error) not in (sa.exc.DatabaseError, sa.exc.OperationalError):
                raise
            raise TaggerError(f"The database {self._path} cannot be used: {error.orig}.") from error

    def _migrate(self) -> None:
        # A revision's id starts its file name. Checking that spares most runs Alembic's import.
        known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
        with self.read() as connection:
            current = None
            if sa.inspect(connection).has_table("alembic_version"):
                current = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if current == known[-1]:
            return
        if current is not None and current not in known:
            raise TaggerError(f"{self._path} was written by a newer release. Upgrade Tagger.")
        from alembic import command, config
        from filelock import FileLock

        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        # Switching to the write-ahead log does not wait for other connections, hence the lock.
        lock = FileLock(self._path.with_name("migration.lock"))
        # SQLite alters a table by copying and dropping it, and the drop would cascade.
        opening = "PRAGMA journal_mode = WAL", "PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE"
        with lock, self._transaction(*opening) as connection:
            settings.attributes["connection"] = connection
            command.upgrade(settings, "head")
            if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise TaggerError(
                    f"{self._path} was left as it is: upgrading it would orphan {broken[0]}."
                )
            copies.add_missing(connection)
        self.engine.dispose()  # so that no connection without foreign keys is used again


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    # Enough for the index of sketches, which an import reads and writes all over.
    connection.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
    # SQLite's own lower() knows only ASCII.
    connection.create_function("lower", 1, str.lower, deterministic=True)
