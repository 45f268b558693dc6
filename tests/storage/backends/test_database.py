import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tagger.domain.library import LibraryOrder, LibraryView
from tagger.errors import TaggerError
from tagger.resources import MIGRATIONS
from tagger.services.documents.lookup import document_text, find_document
from tagger.services.home import Home
from tagger.services.library.browsing import list_page
from tagger.services.library.status_counts import count_documents
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.settings import Settings
from tagger.storage import options
from tagger.storage.backends import migrating
from tagger.storage.backends.sqlite import Sqlite
from tagger.storage.schema import search
from tagger.storage.schema.base import metadata
from tests.support.records import add_rows
from tests.support.samples import records
from tests.support.servers import ROOT


def test_the_migrations_build_the_declared_schema(home):
    with home.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": search.is_declared})
        assert compare_metadata(context, metadata) == []


@pytest.fixture
def upgrade(home, add_records, tmp_path, monkeypatch):
    """Opens a home of three reviews with one more revision, made of the given statement."""
    add_records(records(3))
    folder = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    head = max(folder.glob("versions/*.py")).name.partition("_")[0]
    monkeypatch.setattr(migrating, "MIGRATIONS", folder)

    def upgrade(statement):
        (folder / "versions" / "9000_next.py").write_text(
            f"from alembic import op\nrevision, down_revision = '9000', '{head}'\n"
            f"def upgrade():\n    {statement}\n"
        )
        return Home(home.settings).database

    return upgrade


def test_a_revision_that_copies_a_table_keeps_reviews_and_search(home, entry, upgrade, add_records):
    upgraded = upgrade("with op.batch_alter_table('documents', recreate='always'): pass")
    assert count_documents(home, entry).reviewed == 3
    add_records([{"id": "later", "text": "A quokka"}])
    assert list_page(home, entry, LibraryView("quokka")).total == 1
    with upgraded.read() as connection:
        assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


def test_a_revision_that_breaks_a_reference_is_undone(home, entry, upgrade):
    with pytest.raises(TaggerError, match="left as it is"):
        upgrade("op.execute('DELETE FROM documents')")
    assert count_documents(home, entry).reviewed == 3


def test_an_upgrade_indexes_the_stored_documents(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "released" / "format-1.zip", tmp_path)
    home = Home(Settings(tmp_path / "home"))
    text = document_text(home, find_document(home, "waiting")).body
    view = LibraryView(f'"{text[:100]}', order=LibraryOrder.TITLE)
    assert "waiting" in [row.id for row in list_page(home, find_taxonomy(home), view).rows]


@pytest.mark.databases
def test_the_database_is_copied_before_an_upgrade(home, upgrade):
    with home.database.read() as connection:
        before = migrating.current(connection)
    upgraded = upgrade("op.execute('DELETE FROM decisions')")
    with upgraded.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM decisions").scalar() == 0
        copy = f"earlier_revision_{before}"
        if not upgraded.is_shared:
            path = home.folder / "earlier" / f"revision-{before}.db"
            assert path.stat().st_mode & 0o077 == 0
            connection.exec_driver_sql(f"ATTACH ? AS {copy}", (str(path),))
        assert connection.exec_driver_sql(f"SELECT count(*) FROM {copy}.decisions").scalar() == 3


@pytest.mark.databases
def test_a_lock_has_one_holder_and_a_watch_sees_writes(home):
    other = Home(home.settings).database
    with home.database.lock("a") as first, other.lock("a", wait=False) as second:
        assert (first, second) == (True, False)
    with other.lock("a", wait=False) as later:
        assert later
    before = (version := other.change_watch())()
    with home.database.write() as connection:
        options.put(connection, "key", 1)
    assert version() != before


@pytest.mark.databases
def test_a_newer_database_is_refused_untouched(home):
    def files():
        return {path: path.read_bytes() for path in home.folder.rglob("*") if path.is_file()}

    with home.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    home.database.engine.dispose()
    before = files()
    with pytest.raises(TaggerError, match="newer release"):
        Home(home.settings)
    assert files() == before


def test_a_damaged_database_is_named(tmp_path):
    (path := tmp_path / "tagger.db").write_bytes(b"junk" * 500)
    with pytest.raises(TaggerError, match="not a database"):
        Sqlite(path)


@pytest.mark.databases
def test_concurrent_writers_lose_nothing(home):
    def increment(_):
        with home.database.write() as connection:
            options.put(connection, "count", (options.get(connection, "count") or 0) + 1)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(increment, range(100)))
    with home.database.read() as connection:
        assert options.get(connection, "count") == 100


def test_what_another_process_indexed_is_not_taken_for_damage(home, entry):
    other = Home(home.settings)
    for seed in range(20):  # enough for the search index to merge its first parts away
        add_rows(other, records(1, seed))
        assert home.database.faults() == []
    other.database.engine.dispose()
