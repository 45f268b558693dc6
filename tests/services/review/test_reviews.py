import json

import pytest

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.errors import ConflictError, InputError
from tagger.services.documents import erasure
from tagger.services.exports.exports import start_export
from tagger.services.intake import extract, store_file
from tagger.services.library import status_counts
from tagger.services.review import reviews
from tagger.services.tagging.backlog import Backlog
from tagger.services.tagging.live_models import LiveModels
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy, load_taxonomy
from tagger.storage.schema.reviews import decisions
from tests.support.samples import SHIPS, STARS, TAXONOMY, locked_pdf

pytestmark = pytest.mark.databases

DESK = User("desk", AccountRole.REVIEWER)


def confidence(home, entry, id_, concept):
    suggestions = reviews.view_document(home, entry, id_).proposal.suggestions
    return next((each.confidence for each in suggestions if each.id == concept), 0)


def test_decisions_answer_the_proposal_and_are_appended(home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    Backlog(home, LiveModels(home)).score_waiting(entry)
    reviews.save_review(home, DESK, entry, "d", ["science", "astronomy", "music"])
    reviews.save_review(home, DESK, entry, "d", [])
    with home.database.read() as connection:
        rows = connection.execute(decisions.select()).all()
    assert {(row.review_pk, row.concept, row.source) for row in rows} == {
        (1, "astronomy", "accepted"),
        (1, "music", "added"),
        (2, "astronomy", "rejected"),
        (2, "science", "rejected"),
    }
    assert rows[0].confidence == confidence(home, entry, "d", "astronomy")
    review = reviews.view_document(home, entry, "d").review
    assert (review.author, review.labels) == ("desk", ())


def test_a_review_teaches_waiting_documents_and_leaves_its_own_alone(home, entry, add_records):
    add_records([{"id": "first", "text": SHIPS}, {"id": "next", "text": SHIPS + " It rained."}])
    models = LiveModels(home)
    Backlog(home, models).score_waiting(entry)
    seen, before = (
        reviews.view_document(home, entry, "first"),
        confidence(home, entry, "next", "shelf-a"),
    )
    reviews.save_review(home, DESK, entry, "first", ["shelf-a"])
    Backlog(home, models).score_waiting(entry)
    assert confidence(home, entry, "next", "shelf-a") > max(0.5, before)
    assert reviews.view_document(home, entry, "first").proposal == seen.proposal


def test_the_review_of_an_unreadable_file_is_kept_and_exported(home, entry, parser):
    id_ = store_file.add_file(home, DESK, "locked.pdf", locked_pdf()).id
    reviews.save_review(home, DESK, entry, id_, ["music"])
    for _ in ("unread", "failed"):
        (task,) = json.loads(b"".join(start_export(home, entry, "label-studio").chunks))
        assert task["annotations"][0]["result"][0]["value"]["taxonomy"] == [["arts", "music"]]
        line = b"".join(start_export(home, entry, "jsonl").chunks)
        assert json.loads(line)["labels"] == ["music"]
        extract.read_document(home, parser, id_)
    assert erasure.discard_unreviewed(home, OPERATOR, [id_]) == 0


def test_a_newer_review_is_a_conflict(home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    reviews.save_review(home, DESK, entry, "d", ["music"], replaces=0)
    with pytest.raises(ConflictError, match="desk"):
        reviews.save_review(home, OPERATOR, entry, "d", ["botany"], replaces=0)
    assert reviews.view_document(home, entry, "d").review.labels == ("music",)


def test_an_import_never_replaces_a_review_made_here(home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    reviews.save_review(home, DESK, entry, "d", ["music"])
    differing = [{"id": "d", "text": STARS, "labels": ["botany"]}]
    assert add_records(differing).disputed == 1
    assert status_counts.count_documents(home, entry).to_review == 1
    view = reviews.view_document(home, entry, "d")
    assert (view.review.labels, view.dispute.labels) == (("music",), ("botany",))
    reviews.save_review(home, DESK, entry, "d", ["music"])
    add_records(differing)
    assert status_counts.count_documents(home, entry).to_review == 0


def test_an_import_that_agrees_again_ends_the_dispute(home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    reviews.save_review(home, DESK, entry, "d", ["music"])
    for label in ("botany", "music"):
        add_records([{"id": "d", "text": STARS, "labels": [label]}])
    assert status_counts.count_documents(home, entry).to_review == 0


def test_a_new_release_retires_concepts_and_keeps_reviews(home, entry, add_records):
    add_records([{"id": "d", "text": STARS, "labels": ["botany"]}, {"id": "e", "text": SHIPS}])
    release = TAXONOMY.replace(b"botany\tscience\tBotany", b"zoology\tscience\tZoology")
    assert "1 new, 1 retired" in import_taxonomy(home, OPERATOR, "subjects.tsv", release).summary
    entry = find_taxonomy(home)
    concepts = load_taxonomy(home, entry).concepts
    assert (concepts["zoology"].since, concepts["music"].since) == (2, 1)
    assert reviews.view_document(home, entry, "d").review.labels == ("botany",)
    with pytest.raises(InputError, match="retired"):
        reviews.save_review(home, DESK, entry, "e", ["botany"])


@pytest.mark.parametrize("other", [b"id\tlabel\nx\tOther\n", TAXONOMY.replace(b"\n", b" 2\n")])
def test_another_tree_with_the_same_file_name_is_not_taken_for_a_release(home, entry, other):
    with pytest.raises(InputError, match="retire or rename 10 of the 10"):
        import_taxonomy(home, OPERATOR, "subjects.tsv", other.replace(b"label 2", b"label"))
    assert find_taxonomy(home) == entry
