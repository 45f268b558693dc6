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
        """All of its queries see one moment."""

    @abstractmethod
    def write(self) -> AbstractContextManager[Connection]:
        """Takes the write lock first, so that writers queue instead of failing half way."""

    @abstractmethod
    def lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Says whether it was had. It is released if its process dies."""

    @abstractmethod
    def try_locks(self, names: Sequence[str], most: int = 1) -> AbstractContextManager[list[str]]:
        """The first pieces of work that no other worker is doing."""

    @abstractmethod
    def change_watch(self) -> Callable[[], Hashable]:
        """The function's value changes when anything is written. Asking costs almost nothing."""

    @abstractmethod
    def copy_to(self, path: Path) -> None:
        """Writes one moment of it as a SQLite file, while others go on writing."""

    @abstractmethod
    def drop_remains(self) -> None:
        """Of deleted rows, as far as the database allows."""

    @abstractmethod
    def faults(self) -> list[str]:
        """Reads all of it, and lists the damage."""

    @abstractmethod
    def _failure(self, error: sa.exc.DBAPIError) -> TaggerError | None:
        """None for a fault of Tagger's own."""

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
