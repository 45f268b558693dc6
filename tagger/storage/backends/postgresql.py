"""The database on a PostgreSQL server, which the processes of several machines share."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from tagger.errors import ConflictError, InputError, TaggerError
from tagger.storage.backends import migrating, transfer
from tagger.storage.backends.sqlite import Sqlite
from tagger.storage.documents import copies
from tagger.storage.schema import search
from tagger.storage.schema.base import metadata
from tagger.storage.sql.database import Connection, Database

RETRY_SECONDS = 0.5
# The server notices within a minute that a machine has vanished, and releases its locks.
_SESSION = (
    "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4; "
    "SET tcp_user_timeout = 40000; SET lock_timeout = '60s'; SET synchronous_commit = on; "
    "SET jit = off"
)
# One writer at a time, as in SQLite: services check, then write, and keys rise in order of commit.
_WRITE_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('write', 0))"
_TRY_LOCKS = sa.text(
    "SELECT name FROM unnest(CAST(:names AS text[])) AS name "
    "WHERE pg_try_advisory_lock(hashtextextended(name, 0)) LIMIT :most"
)


class Postgresql(Database):
    is_shared = True

    def __init__(self, address: str, source: Connection | None = None) -> None:
        """Opens and upgrades the database.

        With a `source`, it must be empty, and is first filled from there.
        """
        url = _parsed(address)
        self.name = url.set(query={}).render_as_string(hide_password=True)
        self.queue_address = url.render_as_string(hide_password=False)
        self.engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
            max_overflow=-1,
            pool_pre_ping=True,
        )
        sa.event.listen(self.engine, "connect", _configure)
        if source:
            self._fill(source)
        self._upgrade()

    def read(self) -> AbstractContextManager[Connection]:
        return self._connection(isolation_level="REPEATABLE READ")

    def write(self) -> AbstractContextManager[Connection]:
        return self._connection(_WRITE_LOCK)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        while True:
            with self.try_locks([name]) as had:
                if had or not wait:
                    yield bool(had)
                    return
            time.sleep(RETRY_SECONDS)

    @contextmanager
    def try_locks(self, names: Sequence[str], most: int = 1) -> Iterator[list[str]]:
        with self._connection(isolation_level="AUTOCOMMIT") as connection:
            try:
                yield list(connection.scalars(_TRY_LOCKS, {"names": list(names), "most": most}))
            finally:
                if not connection.invalidated:
                    connection.exec_driver_sql("SELECT pg_advisory_unlock_all()")

    def change_watch(self) -> Callable[[], Hashable]:
        def version() -> Hashable:
            with self._connection(isolation_level="AUTOCOMMIT") as connection:
                return connection.exec_driver_sql("SELECT pg_current_snapshot()::text").scalar()

        return version

    def copy_to(self, path: Path) -> None:
        copy = Sqlite(path)
        with self.read() as source, copy.write() as target:
            transfer.copy_rows(source, target)
        copy.engine.dispose()

    def drop_remains(self) -> None:
        with self.write() as connection:
            for name in sa.inspect(connection).get_schema_names():
                if name.startswith("earlier_revision_"):
                    connection.execute(sa.schema.DropSchema(name, cascade=True))
        with self._connection(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM (SKIP_LOCKED)")

    def faults(self) -> list[str]:
        """Reads every row, so that the server reports a damaged page as an error.

        Nothing is left to list, since the server enforces the references itself.
        """
        with self.read() as connection:
            for table in metadata.sorted_tables:
                whole_rows = sa.func.length(sa.cast(table.table_valued(), sa.Text))
                connection.execute(sa.select(sa.func.sum(whole_rows)).select_from(table))
        return []

    def _failure(self, error: sa.exc.DBAPIError) -> TaggerError | None:
        cause = str(error.orig).strip().partition("\n")[0].rstrip(".")
        if isinstance(error, sa.exc.DataError):
            return InputError(f"The database cannot hold that value: {cause}.")
        is_denied = getattr(error.orig, "sqlstate", "") == "42501"
        if (
            is_denied
            or error.statement is None
            or isinstance(error, sa.exc.OperationalError | sa.exc.InternalError)
        ):
            return TaggerError(
                f"The database {self.name} cannot be used: {cause}. Check the address, the rights "
                "of its user, and the PostgreSQL server's log."
            )
        return None

    def _fill(self, source: Connection) -> None:
        with self.write() as connection:
            if sa.inspect(connection).get_table_names():
                raise ConflictError(f"{self.name} has tables. Give a new, empty database.")
            if connection.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
                raise InputError(f"{self.name} cannot hold every script. Create it with UTF8.")
            _give_indexes_their_conditions()
            metadata.create_all(connection)
            search.word_sets.create(connection)
            connection.exec_driver_sql("CREATE INDEX ix_search_words ON search USING gin (words)")
            migrating.run("stamp", connection)
            transfer.copy_rows(source, connection)
            connection.exec_driver_sql("ANALYZE")

    def _upgrade(self) -> None:
        with self.read() as connection:
            if not (revision := migrating.current(connection)):
                raise TaggerError(f"{self.name} holds no data of Tagger's. Check the address.")
        if migrating.is_newest(revision, self.name):
            return
        with self.write() as connection:
            if migrating.current(connection) == revision:
                connection.execute(sa.schema.CreateSchema(copy := f"earlier_revision_{revision}"))
                quoted = connection.dialect.identifier_preparer.quote
                for table in map(quoted, sa.inspect(connection).get_table_names()):
                    connection.exec_driver_sql(f"CREATE TABLE {copy}.{table} AS TABLE {table}")
                migrating.run("upgrade", connection)
                copies.add_missing(connection)


def _give_indexes_their_conditions() -> None:
    """Gives the partial indexes the same conditions in PostgreSQL as in SQLite.

    They are not in the schema, where naming the dialect would make every command import it.
    """
    for index in (each for table in metadata.sorted_tables for each in table.indexes):
        if (condition := index.dialect_options["sqlite"]["where"]) is not None:
            # SQLite's booleans are numbers.
            index.dialect_options["postgresql"]["where"] = sa.text(
                str(condition).removesuffix(" = 1")
            )


def _parsed(address: str) -> sa.URL:
    try:
        url = sa.make_url(address.strip())
        if (
            url.get_backend_name().lower() in ("postgresql", "postgres")
            and "@" not in f"{url.host}{url.database}"
        ):
            return url.set(drivername="postgresql")
    except sa.exc.ArgumentError, ValueError:
        pass
    raise InputError(
        "A PostgreSQL address has the form postgresql://USER:PASSWORD@HOST/DATABASE. "
        "In the password, write @ as %40 and % as %25."
    )


def _configure(connection: Any, _: object) -> None:
    connection.execute(_SESSION)
    connection.commit()
