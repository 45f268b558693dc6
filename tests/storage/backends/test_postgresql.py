import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagger
from tagger.domain.accounts import OPERATOR
from tagger.domain.search import Query
from tagger.errors import ConflictError, NotFoundError, TaggerError
from tagger.services.documents import bin, erasure, lookup
from tagger.services.home import Home
from tagger.services.review import reviews
from tagger.services.upkeep.postgresql import move_to_postgresql
from tagger.settings import Settings
from tagger.storage.backends.sqlite import Sqlite
from tagger.storage.documents import search, word_sets
from tagger.storage.schema.base import metadata
from tests.faults.checks import rows
from tests.support.records import add_rows
from tests.support.samples import records
from tests.support.servers import ROOT, free_port

WORDS = [
    "Star",
    "stars",
    "stardust",
    "Ærø",
    "naïve",
    "it's",
    "図書館",
    "a",
    "x" * 45,
    "x" * 46,
    "&",
    "%",
]


def everything(database):
    with database.read() as connection:
        return {
            table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for table in metadata.sorted_tables
        }


@pytest.mark.parametrize("archive", sorted(ROOT.glob("tests/released/*.zip"))[::3])
def test_a_released_home_moves_whole_and_comes_back(archive, cluster, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    before = everything((home := Home(Settings(tmp_path / "home"))).database)
    moved = move_to_postgresql(home, cluster.new_database())
    assert everything(moved.database) == before
    assert moved.database.faults() == []
    moved.database.copy_to(tmp_path / "back.db")
    assert everything(Sqlite(tmp_path / "back.db")) == before


def test_the_command_refuses_what_could_lose_data(home, add_records, cluster, run, monkeypatch):
    monkeypatch.setenv("TAGGER_ENCODER", home.settings.encoder)
    add_records(records(3))
    erasure.erase(home, OPERATOR, bin.move_to_bin(home, [3]))
    address = cluster.new_database()
    with home.database.read():
        assert "is in use" in run("move-to-postgresql", address, code=1).stderr
    home.database.engine.dispose()
    assert "has the form" in run("move-to-postgresql", "db.example", code=1).stderr
    assert (
        "tail" not in run("move-to-postgresql", address.replace("secret", "a@tail"), code=1).stderr
    )
    assert "sslmod" in run("move-to-postgresql", f"{address}?sslmod=require", code=1).stderr
    away = address.replace(str(cluster.port), str(free_port()))
    told = run("move-to-postgresql", away, code=1).stderr
    assert ("cannot be used" in told, "secret" in told) == (True, False)
    assert "secret" not in run("move-to-postgresql", "-", stdin=f"{address}\n").stdout
    assert home.settings.address_file.stat().st_mode & 0o077 == 0

    add_rows(moved := Home(home.settings), records(1, seed=1))
    assert rows(moved, "SELECT pk FROM documents ORDER BY pk") == [(1,), (2,), (4,)]
    assert tagger.load(str(home.folder))
    with pytest.raises(ConflictError, match="has tables"):
        move_to_postgresql(Home(Settings(home.folder.with_name("other"))), address)
    home.settings.address_file.write_text(cluster.new_database())
    with pytest.raises(TaggerError, match="holds no data"):
        Home(home.settings)


@pytest.fixture(scope="module")
def twins(cluster, tmp_path_factory):
    chance, patch = random.Random(0), pytest.MonkeyPatch()
    homes = [Home(Settings(tmp_path_factory.mktemp("twin"))) for _ in range(2)]
    homes[1] = move_to_postgresql(homes[1], cluster.new_database())
    texts = [" ".join(chance.choices(WORDS, k=chance.randint(1, 8))) for _ in range(120)]
    texts.append(f"{'filler ' * 20_000} stardust naïve")
    patch.setattr(word_sets, "MOST_BYTES", 70)
    for each in homes:
        add_rows(
            each,
            [
                {"id": f"d{n}", "title": texts[-n - 2 if n < 99 else 0], "text": t}
                for n, t in enumerate(texts)
            ],
        )
    patch.undo()
    return homes


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*WORDS, "sta", "d1", '"', '"', "\\", ":*"]), max_size=4))
def test_both_databases_find_the_same_documents(twins, typed):
    def found(home):
        with home.database.read() as connection:
            return sorted(search.matches(connection, Query.of(" ".join(typed))))

    assert found(twins[0]) == found(twins[1])


@pytest.mark.databases("postgresql")
def test_odd_values_and_a_crash_of_the_server(home, entry, add_records, cluster):
    add_records(records(2))
    with pytest.raises(NotFoundError):
        lookup.find_document(home, "a\0b")
    reviews.save_review(home, OPERATOR, entry, "r0-0", ["music"])
    cluster.crash()
    try:
        with pytest.raises(TaggerError, match="cannot be used"):
            reviews.save_review(home, OPERATOR, entry, "r0-1", ["music"])
    finally:
        cluster.start()
    assert reviews.view_document(home, entry, "r0-0").review.labels == ("music",)
