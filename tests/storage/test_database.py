from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tagger.errors import TaggerError
from tagger.storage import options
from tagger.storage.database import Database
from tagger.storage.tables import metadata


def test_the_migrations_build_the_declared_schema(home):
    with home.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_database_is_refused(home):
    with home.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(TaggerError, match="newer release"):
        Database(home.folder / "tagger.db")


def test_a_damaged_database_is_named(tmp_path):
    (path := tmp_path / "tagger.db").write_bytes(b"junk" * 500)
    with pytest.raises(TaggerError, match="not a database"):
        Database(path)


def test_concurrent_writers_lose_nothing(home):
    def increment(_):
        with home.database.write() as connection:
            options.put(connection, "count", (options.get(connection, "count") or 0) + 1)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(increment, range(100)))
    with home.database.read() as connection:
        assert options.get(connection, "count") == 100
