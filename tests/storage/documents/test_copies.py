"""The texts are seeded runs of made-up words."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger.domain.accounts import OPERATOR
from tagger.domain.copies import NEAR_COPY, resemblance, sketch
from tagger.domain.documents import Extraction, Record, Text
from tagger.domain.reviews import Side, side_of
from tagger.services.intake import extract, store_file
from tagger.storage.backends.sqlite import Sqlite
from tagger.storage.documents import copies, documents, erasure
from tagger.storage.schema.documents import documents as rows
from tagger.storage.schema.documents import sketch_keys
from tests.support.servers import ROOT


def words(seed, count=100):
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(10**6)}" for _ in range(count))


def on(side, body):
    """The text with a first word that would put it on that side by itself."""
    variants = (f"v{number} {body}" for number in range(999))
    return next(each for each in variants if side_of(Text("", each)) is side)


def store(connection, body):
    count = connection.scalar(sa.select(sa.func.max(rows.c.pk))) or 0
    pk = documents.add(connection, f"d{count}", "name", "test")
    documents.set_text(connection, pk, Extraction(Text("", body)))
    return pk


def store_all(connection, bodies):
    count = connection.scalar(sa.select(sa.func.max(rows.c.pk))) or 0
    new = [Record(f"d{number}", Text("", body)) for number, body in enumerate(bodies, count)]
    pks = documents.add_records(connection, [(each, sketch(each.text)) for each in new], "test")
    return [pks[each.id] for each in new]


def near_copies(connection, pk):
    return copies.near_copies(connection, [pk])[pk]


def sides(connection):
    query = sa.select(rows.c.pk, rows.c.side)
    return dict(connection.execute(query).all())


@pytest.fixture
def connection(home):
    with home.database.write() as connection:
        yield connection


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return Sqlite(tmp_path_factory.mktemp("copies") / "tagger.db")


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 40), st.integers(90, 200)), max_size=20)
)
def test_the_index_agrees_with_comparing_all_pairs(database, excerpts):
    with database.write() as connection:
        connection.execute(rows.delete())
        sketches, expected = {}, {}

        def closest_first(own):
            near = {pk: resemblance(own, other) for pk, other in sketches.items()}
            return sorted((pk for pk in near if near[pk] >= NEAR_COPY), key=lambda pk: -near[pk])

        for seed, start, stop in excerpts:
            text = Text("", " ".join(words(seed, 200).split()[start:stop]))
            near, pk = closest_first(sketch(text)), store(connection, text.body)
            sketches[pk], expected[pk] = sketch(text), expected[near[0]] if near else side_of(text)
            assert sides(connection) == expected
        for pk, own in sketches.items():
            assert near_copies(connection, pk) == [
                each for each in closest_first(own) if each != pk
            ]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 40), st.integers(0, 100)), max_size=40))
@settings(max_examples=15)
def test_a_batch_is_stored_as_its_texts_would_be_one_by_one(database, excerpts):
    bodies = [" ".join(words(seed).split()[start:stop]) for seed, start, stop in excerpts]

    def stored(pks):
        filed = connection.execute(sa.select(sketch_keys.c.document_pk, sketch_keys.c.hash))
        found = {(pks.index(pk), key) for pk, key in [*filed, *sides(connection).items()]}
        connection.execute(rows.delete())
        return found

    with database.write() as connection:
        connection.execute(rows.delete())
        singly = stored([store(connection, body) for body in bodies])
        assert stored(store_all(connection, bodies)) == singly


def test_a_text_between_two_sides_joins_the_closer_and_moves_neither(connection):
    def excerpt(start):
        return " ".join(words(0, 130).split()[start : start + 100])

    left = store(connection, on(Side.TUNE, excerpt(0)))
    right = store(connection, on(Side.JUDGE, excerpt(24)))
    middle = store(connection, on(Side.TRAIN, excerpt(14)))
    assert near_copies(connection, middle) == [right, left]
    assert sides(connection) == {left: Side.TUNE, right: Side.JUDGE, middle: Side.JUDGE}


def test_a_file_takes_the_side_of_a_record_and_a_changed_record_keeps_its_own(
    home, add_records, parser
):
    add_records([{"id": "record", "text": on(Side.JUDGE, words(0))}])
    stored = store_file.add_file(home, OPERATOR, "a.txt", on(Side.TRAIN, words(0)).encode())
    extract.read_document(home, parser, stored.id)
    assert add_records([{"id": "record", "text": on(Side.TUNE, words(1))}]).failures
    with home.database.read() as connection:
        assert sides(connection) == {1: Side.JUDGE, 2: Side.JUDGE}


def test_boilerplate_neither_hides_copies_nor_adds_work(connection):
    def steps_of_a_lookup(pk):
        steps, driver = [], connection.connection.driver_connection
        driver.set_progress_handler(lambda: steps.append(None), 10)
        near_copies(connection, pk)
        driver.set_progress_handler(None, 0)
        return len(steps)

    bodies = [f"{words('notice', 130)} {words(seed, 70)}" for seed in range(1500)]
    pks = store_all(connection, bodies[:300])
    early = sum(map(steps_of_a_lookup, pks[-20:]))
    pks += store_all(connection, bodies[300:])
    assert sum(map(steps_of_a_lookup, pks[-20:])) < 1.3 * early
    for pk, body in zip(pks[::100], bodies[::100], strict=True):
        assert near_copies(connection, store(connection, f"Reprinted. {body}")) == [pk]


def test_hundreds_of_copies_share_a_side(connection):
    pks = store_all(connection, [f"Issue {number}. {words(0, 200)}" for number in range(300)])
    assert len(set(sides(connection).values())) == 1
    assert 100 < len(near_copies(connection, pks[-1])) < 200


def test_texts_of_one_word_or_none(connection):
    annals = [store(connection, "Annals") for _ in range(12)]
    wordless = [store(connection, "?!") for _ in range(2)]
    unread = documents.add(connection, "unread", "name", "test")
    assert near_copies(connection, annals[0]) == annals[1:]
    assert near_copies(connection, wordless[0]) == near_copies(connection, unread) == []


def test_a_removed_document_is_no_longer_a_copy(connection):
    _, kept = store(connection, words(0)), store(connection, words(0))
    erasure.remove_unreviewed(connection, ["d0"])
    assert near_copies(connection, kept) == []


def test_an_upgrade_sketches_stored_texts_and_moves_none(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "released" / "format-2.zip", tmp_path)
    path = tmp_path / "home" / "tagger.db"
    with closing(sqlite3.connect(path)) as old, old:
        for pk, side in ((1, Side.TUNE), (2, Side.JUDGE)):
            old.execute("UPDATE texts SET body = ? WHERE document_pk = ?", (on(side, words(0)), pk))
            old.execute("UPDATE documents SET side = ? WHERE pk = ?", (side, pk))
        before = dict(old.execute("SELECT pk, side FROM documents"))
    with Sqlite(path).write() as connection:
        assert sides(connection) == before
        assert near_copies(connection, 1) == [2]
        new = store(connection, on(Side.TRAIN, words(0)))
        assert sides(connection)[new] == Side.TUNE
