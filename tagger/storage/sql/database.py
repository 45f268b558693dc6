"""What Tagger asks of a database. SQLite and PostgreSQL each give it in their way."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from tagger.errors import TaggerError

Connection = sa.Connection


class Database(ABC):
    engine: sa.Engine
    name: str  # for messages, so without a password
    queue_address: str  # of DBOS's own tables
    is_shared: bool  # by several workers

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """Opens a transaction for reading, in which all queries see one moment."""

    @abstractmethod
    def write(self) -> AbstractContextManager[Connection]:
        """Opens a transaction for writing.

        It takes the write lock first, so that writers queue instead of failing half way.
        """

    @abstractmethod
    def lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Takes a lock that all processes share, and says whether it was had.

        The lock is released if its process dies.
        """

    @abstractmethod
    def try_locks(self, names: Sequence[str], most: int = 1) -> AbstractContextManager[list[str]]:
        """Locks the first pieces of work that no other worker is doing, and gives their names."""

    @abstractmethod
    def change_watch(self) -> Callable[[], Hashable]:
        """Returns a function whose value changes with any write. Asking costs almost nothing."""

    @abstractmethod
    def copy_to(self, path: Path) -> None:
        """Writes one moment of the database as a SQLite file, while others go on writing."""

    @abstractmethod
    def drop_remains(self) -> None:
        """Drops what is left of deleted rows, as far as the database allows."""

    @abstractmethod
    def faults(self) -> list[str]:
        """Reads the whole database, and lists the damage."""

    @abstractmethod
    def _failure(self, error: sa.exc.DBAPIError) -> TaggerError | None:
        """Turns the driver's error into one for the user. None for a fault of Tagger's own."""

    @contextmanager
    def _connection(self, *opening: str, **options: Any) -> Iterator[Connection]:
        try:
            with (
                self.engine.connect() as connection,
                connection.execution_options(**options).begin(),
            ):
                for statement in opening:
                    connection.exec_driver_sql(statement).close()
                yield connection
        except sa.exc.DBAPIError as error:
            if failure := self._failure(error):
                raise failure from error
            raise
