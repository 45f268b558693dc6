"""Tells at almost no cost whether anything has been written."""

from tagger.storage.database import Database


class ChangeWatch:
    """SQLite counts the commits of other connections, so this keeps one that only ever asks."""

    def __init__(self, database: Database) -> None:
        self._connection = database.engine.connect()

    def version(self) -> int:
        return int(self._connection.exec_driver_sql("PRAGMA data_version").scalar_one())
