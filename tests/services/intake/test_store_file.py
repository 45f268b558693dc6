from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.documents import Batch, ReadState
from tagger.domain.intake import IntakeReport
from tagger.services.documents import lookup
from tagger.services.intake import demo, extract, store_file
from tagger.services.library import facets, status_counts
from tagger.services.review import reviews
from tagger.services.tagging import examples
from tagger.services.taxonomy.taxonomies import find_taxonomy, list_taxonomies
from tagger.storage.documents import documents
from tagger.storage.schema.documents import corrections
from tagger.storage.schema.documents import documents as document_rows
from tagger.storage.tagging import taggings
from tests.support.proposals import propose, ticked
from tests.support.records import add_rows
from tests.support.samples import SHIPS, STARS, locked_pdf, records


def test_a_repeated_file_is_recognised_and_a_failed_one_retried(home, parser):
    first = store_file.add_file(home, OPERATOR, "C:\\papers\\a.txt", STARS.encode())
    assert store_file.add_file(home, OPERATOR, "b.txt", STARS.encode()) == store_file.Stored(
        first.id, False
    )
    assert lookup.find_document(home, first.id).name == "a.txt"
    locked = store_file.add_file(home, OPERATOR, "locked.pdf", content := locked_pdf())
    assert "password" in extract.read_document(home, parser, locked.id).problem
    assert status_counts.count_documents(home, None).failed == 1
    store_file.add_file(home, OPERATOR, "locked.pdf", content)
    assert extract.unread_ids(home, 9) == [first.id, locked.id]


def test_nothing_is_up_for_review_without_a_taxonomy(home, parser):
    extract.read_document(home, parser, store_file.add_file(home, OPERATOR, "a", STARS.encode()).id)
    counts = status_counts.count_documents(home, None)
    assert (counts.pending, counts.to_review) == (1, 0)


def test_a_file_joins_its_exported_record(home, add_records):
    add_records([{"id": (id_ := store_file.file_id(STARS.encode())), "text": STARS}])
    store_file.add_file(home, OPERATOR, "a.txt", STARS.encode())
    document = lookup.find_document(home, id_)
    assert (document.name, lookup.original_path(home, document).read_text()) == ("a.txt", STARS)


def test_a_record_without_text_only_labels_a_stored_file(home, entry, add_records):
    id_ = store_file.add_file(home, OPERATOR, "locked.pdf", locked_pdf()).id
    report = add_records({"id": i, "text": "", "labels": ["music"]} for i in (id_, "other", ".."))
    assert (report.reviews, len(report.failures)) == (1, 2)
    assert reviews.view_document(home, entry, id_).review.labels == ("music",)


def test_which_records_count_as_reviewed(home, entry, add_records):
    labels = {"none": None, "empty": [], "unknown": ["?"], "mixed": ["?", "science", "botany"]}
    report = add_records({"id": id_, "text": id_, "labels": labels[id_]} for id_ in labels)
    stored = {id_: reviews.view_document(home, entry, id_).review for id_ in labels}
    assert {id_: review and review.labels for id_, review in stored.items()} == {
        "none": None,
        "empty": (),
        "unknown": None,
        "mixed": ("botany",),
    }
    assert "'?'" in report.warning()
    counts = status_counts.count_documents(home, entry)
    assert (counts.documents, counts.reviewed, counts.pending) == (4, 2, 2)


def test_the_same_import_twice_changes_nothing(home, entry, add_records):
    add_records(records(10))
    before = examples.current_review_pks(home, entry)
    assert add_records(records(10)) == IntakeReport(known=10)
    assert examples.current_review_pks(home, entry) == before


def test_a_taken_id_never_replaces_a_text(home, entry, add_records):
    add_records([{"id": "1", "title": "First", "text": "", "labels": ["music"]}])
    for other in ({"title": "Second", "text": ""}, {"title": "First", "text": "More"}):
        (failure,) = add_records([{"id": "1", "labels": ["botany"], **other}]).failures
        assert "belongs to another" in failure.cause
    assert reviews.view_document(home, entry, "1").review.labels == ("music",)


def test_removing_the_demo_keeps_what_is_ones_own(home, entry):
    own = store_file.add_file(home, OPERATOR, "own.txt", STARS.encode())
    demo.load_demo(home, OPERATOR)
    _, kept, dropped, *others = extract.unread_ids(home, 99)
    assert len(others) == 10
    reviews.save_review(home, OPERATOR, entry, kept, ["music"])
    reviews.save_review(home, OPERATOR, find_taxonomy(home, demo.NAME), dropped, [])
    demo.remove_demo(home, OPERATOR)
    assert list_taxonomies(home) == [entry]
    assert extract.unread_ids(home, 99) == [own.id, kept]
    assert len(list(home.folder.glob("originals/*/*"))) == 2


def test_a_batch_gathers_what_one_user_adds_under_its_token(home, parser, entry):
    batch, other = Batch.new("papers"), User("other", AccountRole.REVIEWER)
    first = store_file.add_file(home, OPERATOR, "a.txt", STARS.encode(), batch).id
    rows = [{"id": "given", "text": SHIPS, "lang": "pt_BR"}, {"id": "none", "text": SHIPS}]
    add_rows(home, rows, batch)
    store_file.add_file(home, OPERATOR, "a.txt", STARS.encode(), Batch.new("nothing new"))
    assert [each.name for each in facets.list_facets(home).batches] == ["papers"]
    store_file.add_file(home, other, "b.txt", SHIPS.encode(), batch)
    assert len(facets.list_facets(home).batches) == 2
    extract.read_document(home, parser, first)
    languages = [lookup.find_document(home, id_).language for id_ in (first, "given", "none")]
    assert languages == ["en", "pt", "en"]


def test_adding_a_binned_document_restores_it(home, entry, add_records):
    file = store_file.add_file(home, OPERATOR, "a.txt", STARS.encode()).id
    add_records([record := {"id": "r", "text": SHIPS}])
    propose(home, entry, "r", [ticked("music")])
    with home.database.write() as connection:
        for id_ in file, "r":
            documents.set_state(connection, documents.find(connection, id_).pk, ReadState.BINNED)
    assert "text in the bin" in add_records([record | {"text": STARS}]).failures[0].cause
    report = add_records([record])
    report.count(store_file.add_file(home, OPERATOR, "a.txt", STARS.encode()))
    assert report.summary() == "0 added, 2 restored from the bin."
    assert extract.unread_ids(home, 9) == [file]
    with home.database.read() as connection:
        assert [each.document.id for each in taggings.stale(connection, entry.pk, 9)] == ["r"]


def test_a_corrected_record_is_known_in_each_of_its_editions(home, add_records):
    add_records([{"id": "r", "title": "Title", "text": "Text"}])
    with home.database.write() as connection:
        for title, body in ("Old title", None), (None, "Old text"):
            row = {"document_pk": 1, "author": "desk", "title": title, "body": body}
            connection.execute(corrections.insert(), row)
        connection.execute(document_rows.update().values(edition=2))
    for title, text in ("Old title", "Old text"), ("Title", "Old text"), ("Title", "Text"):
        assert add_records([{"id": "r", "title": title, "text": text}]) == IntakeReport(known=1)
    assert add_records([{"id": "r", "title": "Old title", "text": "Text"}]).failures
