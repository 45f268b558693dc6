"""Imports, requests and acceptance, in a taxonomy or on a text that has been edited."""

import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.taxonomy.edits import Add, Merge, Move, Reinstate, Retire
from tagger.services.documents import lookup
from tagger.services.documents.bin import move_to_bin
from tagger.services.library import status_counts
from tagger.services.review import desk, reviews
from tagger.services.review.corrections import correct_text
from tagger.services.taxonomy import concept_requests
from tagger.storage.review import reviews as stored_reviews
from tests.support.editing import edit, labels, subjects
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS
from tests.support.unread import accept_unread_tags

BOTH = {"id": "d", "text": STARS, "labels": ["astronomy", "botany"]}


@pytest.mark.parametrize(
    "change", [Move("botany", ("astronomy",)), Merge("botany", "science"), Retire("botany")]
)
def test_the_same_import_still_changes_nothing(home, entry, add_records, change):
    add_records([BOTH, {"id": "own", "text": SHIPS}])
    reviews.save_review(home, OPERATOR, entry, "own", BOTH["labels"])
    edit(home, change)
    report = add_records([BOTH, BOTH | {"id": "own", "text": SHIPS}])
    assert (report.reviews, report.disputed) == (0, 0)


def test_a_merge_can_be_undone_after_an_import_and_a_request(home, entry, add_records):
    edit(home, Merge("botany", "music"))
    add_records([BOTH])
    wish = concept_requests.request_concept(home, OPERATOR, entry, "Tides", document="d")
    concept_requests.accept_request(home, OPERATOR, entry, wish.pk, Add("Tides", None, id="t"))
    assert labels(home, "d") == ("astronomy", "music", "t")
    edit(home, Reinstate("botany"))
    assert labels(home, "d") == ("astronomy", "botany", "t")


def test_an_old_proposal_follows_a_merge_and_a_new_text_withdraws_it(home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    propose(home, entry, "d", [ticked("astronomy"), ticked("botany")])
    edit(home, Merge("astronomy", "painting"), Retire("botany"))
    entry = subjects(home)
    assert [each.id for each in desk.open_sheet(home, entry, "d").suggestions] == ["painting"]
    accept_unread_tags(home, entry, "d")
    correct_text(home, OPERATOR, "d", 0, "Comets", None)
    assert reviews.view_document(home, entry, "d").automatic.labels == ("painting",)
    correct_text(home, OPERATOR, "d", 1, None, SHIPS + "\0")
    assert status_counts.count_documents(home, entry).to_review == 1
    assert desk.open_sheet(home, entry, "d").text == SHIPS


def test_binned_reviews_are_not_new_to_the_schedule(home, entry, add_records):
    add_records([BOTH, BOTH | {"id": "kept"}])
    move_to_bin(home, [lookup.find_document(home, "d").pk])
    with home.database.read() as connection:
        assert stored_reviews.count_since(connection, entry.pk, 0) == 1
