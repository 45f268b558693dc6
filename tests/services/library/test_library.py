import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagger.domain.accounts import OPERATOR
from tagger.domain.library import LibraryOrder, LibraryView, Shelf, selected_keys
from tagger.domain.taxonomy.edits import Merge
from tagger.errors import InputError, TooLargeError
from tagger.services.documents import bin, lookup
from tagger.services.exports.exports import start_export
from tagger.services.intake import store_file
from tagger.services.library import automatic_tags, browsing, status_counts
from tagger.services.library.automatic_tags import accept_unread
from tagger.services.review import reviews
from tagger.services.taxonomy.editing import edit_concept
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy, load_taxonomy
from tagger.storage.documents import search
from tagger.storage.tagging import taggings
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS, TAXONOMY

pytestmark = pytest.mark.databases

TEXTS = {
    "fr": "L’Économie des forêts à Łódź",
    "zh": "北京大学图书馆的历史",
    "th": "ห้องสมุดแห่งชาติ",
    "ar": "تَارِيخُ المكتبات",
    "he": "סִפְרִיָּה לאומית",
    "hi": "किताब",
    "en": "Cats AND dogs, NOT 100% of C++ near the sea",
}


@pytest.fixture
def found(home, entry):
    def found(*search, **filters):
        page = browsing.list_page(home, find_taxonomy(home), LibraryView(*search, **filters))
        return [row.id for row in page.rows]

    return found


def keys(home, *ids):
    return [lookup.find_document(home, id_).pk for id_ in ids]


def test_search_ignores_case_and_accents_in_any_script(add_records, found):
    add_records({"id": id_, "text": text} for id_, text in TEXTS.items())
    expected = {
        "ECONOMIE foret lodz": ["fr"],
        "图书馆": ["zh"],
        "馆图": [],
        "สมุด": ["th"],
        "تاريخ": ["ar"],
        "ספריה": ["he"],
        "किताब": ["hi"],
        "कुतुब": [],
        "cats NOT dogs": ["en"],
        "cats OR forêts": [],
        '"dogs cats"': [],
        '"cats and do': ["en"],
        "body:cats": [],
        "(100% c++)*": ["en"],
        "zh": ["zh"],
        "%": [],
    }
    assert {typed: found(typed) for typed in expected} == expected
    with pytest.raises(TooLargeError):
        found("a" * 201)


def test_titles_come_first_and_sort_without_accents(add_records, found, monkeypatch):
    titles = {"a": "Zebra and comet", "b": "Étoiles", "c": "apples"}
    add_records({"id": id_, "title": title, "text": STARS} for id_, title in titles.items())
    assert found("comet") == ["a", "c", "b"]
    monkeypatch.setattr(search, "MOST_WEIGHED", 2)
    assert found("comet") == ["a", "c", "b"]
    assert found("comet", order=LibraryOrder.TITLE) == ["c", "b", "a"]
    assert found(order=LibraryOrder.OLDEST) == found()[::-1] == ["a", "b", "c"]


def test_a_match_deep_in_a_book_gets_its_snippet_second(home, entry, add_records):
    add_records([{"id": "book", "text": f"{STARS * 3000} A quokka."}])
    quick, thorough = (
        browsing.list_page(home, entry, LibraryView("quokka"), 9, thorough=each).rows[0]
        for each in (False, True)
    )
    assert (quick.match_is_deeper, thorough.match_is_deeper) == (True, False)
    assert thorough.snippet[1::2] == ["quokka"]


CHANGES = [
    "INSERT OR IGNORE INTO documents (pk, created, id, name, added_by, state, remark, title,"
    " language, pages) VALUES (:pk, '', :pk, :text, '', 'read', '', '', '', 0)",
    "INSERT OR IGNORE INTO texts SELECT pk, :text FROM documents WHERE pk = :pk",
    "UPDATE texts SET body = :text WHERE document_pk = :pk",
    "UPDATE documents SET title = :text WHERE pk = :pk",
    "UPDATE documents SET name = :text, original = 'hash' WHERE pk = :pk",
    "DELETE FROM texts WHERE document_pk = :pk",
    "DELETE FROM documents WHERE pk = :pk",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@pytest.mark.databases("sqlite")
@given(st.lists(st.tuples(st.sampled_from(CHANGES), st.integers(1, 2), st.text()), min_size=10))
def test_the_index_holds_just_the_stored_words_after_any_changes(home, changes):
    with home.database.write() as connection:
        run = connection.exec_driver_sql
        for statement, pk, text in changes:
            run(statement, {"pk": pk, "text": text})
        run("CREATE VIRTUAL TABLE IF NOT EXISTS temp.words USING fts5vocab(main, search, instance)")
        stored = run("""
            SELECT pk, search_terms(printf('%s %s %s ', title, name, iif(id = name, '', id)))
                || search_terms(body)
            FROM documents LEFT JOIN texts ON document_pk = pk
            WHERE original IS NOT NULL OR body IS NOT NULL
        """)
        expected = [(pk, word) for pk, words in stored for word in words.split()]
        assert sorted(map(tuple, run("SELECT doc, term FROM words"))) == sorted(expected)


@pytest.fixture
def stocked(home, entry, add_records):
    """One document of each status. The automatic one has astronomy, the blind one botany."""
    add_records(
        [
            {"id": "reviewed", "text": STARS, "labels": ["acoustics", "botany"], "lang": "de"},
            {"id": "binned", "text": STARS, "labels": ["painting"]},
            *({"id": id_, "text": SHIPS} for id_ in ("automatic", "blind", "proposed", "new")),
        ]
    )
    for id_, tag in {"automatic": "astronomy", "blind": "botany", "proposed": "music"}.items():
        propose(home, entry, id_, list(map(ticked, load_taxonomy(home, entry).path(tag))))
    with home.database.write() as connection:
        blind = taggings.find(connection, entry.pk, "blind")
        accept_unread(connection, "a", entry, load_taxonomy(home, entry), blind, sampled=True)
    bin.move_to_bin(home, keys(home, "binned"))
    chosen = keys(home, "reviewed", "automatic", "new", "blind")
    assert automatic_tags.accept_proposals(home, OPERATOR, entry, chosen) == keys(home, "automatic")


def test_statuses_and_branches_are_counted_and_filtered(home, entry, stocked, found):
    store_file.add_file(home, OPERATOR, "unread.txt", b"Text")
    rows = browsing.list_page(home, entry, LibraryView()).rows
    assert [(row.status, row.origin, dict(row.tags)) for row in rows] == [
        ("waiting", "none", {}),
        ("to-review", "none", {}),
        ("to-review", "proposed", {"music": "Music"}),
        ("to-review", "hidden", {}),
        ("automatic", "automatic", {"astronomy": "Astronomy"}),
        ("reviewed", "reviewed", {"acoustics": "Acoustics", "botany": "Botany"}),
    ]
    assert status_counts.count_documents(home, entry) == lookup.StatusCounts(
        documents=6, reviewed=1, pending=2, failed=0, unread=1, to_review=3, automatic=1, binned=1
    )
    tally = browsing.count_view(home, entry, LibraryView())
    assert list(tally.statuses.values()) == [6, 3, 1, 1, 0, 1]
    once = dict.fromkeys(["astronomy", "botany", "acoustics"], 1)
    assert tally.concepts == {"science": 2, "arts": 2, "music": 2, **once}
    assert browsing.count_view(home, entry, LibraryView(proposed=False)).concepts["arts"] == 1
    assert found(branch="arts") == ["proposed", "reviewed"]
    assert found(branch="science") == ["automatic", "reviewed"]
    assert found(branch="arts", proposed=False) == found(language="de") == ["reviewed"]
    assert (found("comet"), found("comet", Shelf.BIN)) == (["reviewed"], ["binned"])
    assert found("unread.tx") == [rows[0].id]


def test_withdrawing_spares_reviews_and_blind_checks(home, entry, stocked, found):
    everything = browsing.matching_keys(home, entry, LibraryView())
    assert automatic_tags.withdraw_automatic(home, entry, everything) == keys(home, "automatic")
    assert found(status=Shelf.TO_REVIEW) == ["new", "proposed", "blind", "automatic"]
    assert found(status=Shelf.REVIEWED) == ["reviewed"]


def exported(home, name, selection=None, **options):
    written = b"".join(start_export(home, find_taxonomy(home), name, selection, **options).chunks)
    return list(map(json.loads, written.splitlines())) if name == "jsonl" else json.loads(written)


def test_automatic_tags_are_exported_as_machine_made(home, entry, stocked, add_records):
    assert [line["id"] for line in exported(home, "jsonl")] == ["reviewed"]
    lines = exported(home, "jsonl", automatic=True)
    assert [(line.get("labels"), line.get("automatic_labels")) for line in lines] == [
        (["acoustics", "botany"], None),
        (None, ["astronomy"]),
    ]
    assert add_records([lines[1], lines[1] | {"id": "copy"}]).counts() == {
        "added": 1,
        "already stored": 1,
    }
    selection = keys(home, "automatic", "proposed", "blind", "binned")
    unasked = exported(home, "label-studio", selection)
    assert ["predictions" in task for task in unasked] == [False, True, False]
    automatic, proposed, blind = exported(home, "label-studio", selection, automatic=True)
    assert automatic.keys() == proposed.keys() == {"data", "meta", "predictions"}
    assert blind.keys() == {"data", "meta"}
    (prediction,) = automatic["predictions"]
    assert prediction["model_version"] == "tagger-0-automatic"
    assert prediction["result"][0]["value"]["taxonomy"] == [["science", "astronomy"]]


def test_exported_labels_are_most_specific_after_a_move_or_a_merge(home, entry, add_records, found):
    add_records([{"id": "d", "text": STARS}])
    reviews.save_review(home, OPERATOR, entry, "d", ["astronomy", "botany"])
    moved = TAXONOMY.replace(b"botany\tscience", b"botany\tastronomy")
    import_taxonomy(home, OPERATOR, "subjects.tsv", moved)
    assert exported(home, "jsonl")[0]["labels"] == ["botany"]
    edit_concept(home, OPERATOR, find_taxonomy(home), Merge("botany", "science"))
    assert exported(home, "jsonl")[0]["labels"] == ["astronomy"]
    edit_concept(home, OPERATOR, find_taxonomy(home), Merge("astronomy", "painting"))
    assert found(branch="arts") == found(branch="astronomy") == ["d"]


def test_a_selection_is_checked():
    assert selected_keys("7-9 3 8") == [3, 7, 8, 9]
    for written in ("1,2", "-1", "1-9999999"):
        with pytest.raises(InputError):
            selected_keys(written)
