import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.documents import ReadState, Text
from tagger.errors import ConflictError, InputError, TooLargeError
from tagger.services.documents import lookup
from tagger.services.intake import extract, store_file
from tagger.services.library import status_counts
from tagger.services.review import corrections, desk, reviews
from tagger.services.review.corrections import correct_text
from tagger.services.tagging import examples
from tagger.services.tagging.backlog import Backlog
from tagger.services.tagging.live_models import LiveModels
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS, TAXONOMY, locked_pdf
from tests.support.unread import accept_unread_tags

DESK = User("desk", AccountRole.REVIEWER)


def text_of(home, id_):
    return lookup.document_text(home, lookup.find_document(home, id_))


def test_a_corrected_text_is_tagged_again_and_the_old_one_is_kept(home, entry, add_records):
    add_records([{"id": "d", "title": "Old", "text": SHIPS}])
    models = LiveModels(home)
    Backlog(home, models).score_waiting(entry)
    correct_text(home, DESK, "d", 0, " A  new\ntitle ", None)
    correct_text(home, DESK, "d", 1, None, STARS)
    assert text_of(home, "d") == Text("A new title", STARS)
    Backlog(home, models).score_waiting(entry)
    assert "astronomy" in {
        s.id for s in desk.open_sheet(home, entry, "d").suggestions if s.selected
    }
    events = desk.document_history(home, entry, "d").events
    assert [(e.kind, e.earlier_title, e.earlier_text) for e in events] == [
        ("corrected", None, SHIPS),
        ("corrected", "Old", None),
        ("added", None, None),
    ]


@pytest.mark.parametrize(
    ("edition", "title", "text", "error"),
    [
        (0, "Mine", None, ConflictError),
        (1, "", " ", InputError),
        (1, "long " * 500, None, TooLargeError),
    ],
)
def test_a_refused_correction_changes_nothing(home, add_records, edition, title, text, error):
    add_records([{"id": "d", "text": SHIPS}])
    correct_text(home, OPERATOR, "d", 0, "Theirs", None)
    with pytest.raises(error):
        correct_text(home, DESK, "d", edition, title, text)
    assert text_of(home, "d") == Text("Theirs", SHIPS)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(opening=st.text("aß字😀\f\n ", max_size=60))
def test_a_correction_keeps_what_the_desk_did_not_show(home, add_records, monkeypatch, opening):
    monkeypatch.setattr(corrections, "SHOWN_CHARACTERS", 20)
    id_ = opening.encode().hex() + "x"
    add_records([{"id": id_, "text": STARS}])
    correct_text(home, DESK, id_, 0, None, opening)
    assert text_of(home, id_).body == opening + STARS[20:]


def test_typing_the_text_of_an_unreadable_file_queues_it(home, entry, parser):
    id_ = store_file.add_file(home, DESK, "locked.pdf", locked_pdf()).id
    with pytest.raises(ConflictError, match="still being read"):
        correct_text(home, DESK, id_, 0, "Comets", STARS)
    extract.read_document(home, parser, id_)
    correct_text(home, DESK, id_, 0, "Comets", STARS)
    document = lookup.find_document(home, id_)
    assert (document.state, document.problem, document.title) == (ReadState.READ, "", "Comets")
    assert (status_counts.count_documents(home, entry).to_review, document.language) == (1, "en")


def test_a_blind_review_sees_and_answers_no_proposal(home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    propose(home, entry, "d", [ticked("botany")])
    accept_unread_tags(home, entry, "d", sampled=True)
    sheet = desk.open_sheet(home, entry, "d")
    assert (sheet.blind, sheet.proposal, sheet.suggestions, sheet.automatic) == (True, 0, [], None)
    assert [event.kind for event in desk.document_history(home, entry, "d").events] == ["added"]
    assert examples.current_review_pks(home, entry) == []

    reviews.save_review(home, DESK, entry, "d", ["astronomy"], note=" Unsure. ")
    own, automatic, _ = desk.document_history(home, entry, "d").events
    assert [(each.concept, each.source) for each in own.decisions] == [("astronomy", "added")]
    assert (own.note, own.model_version) == ("Unsure.", None)
    assert [(each.concept, each.source) for each in automatic.decisions] == [
        ("botany", "automatic")
    ]


def test_a_concept_retired_since_is_neither_offered_nor_rejected(home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    propose(home, entry, "d", [ticked("botany"), ticked("music")])
    release = TAXONOMY.replace(b"botany\tscience\tBotany\n", b"")
    import_taxonomy(home, OPERATOR, "subjects.tsv", release)
    entry = find_taxonomy(home)
    assert [each.id for each in desk.open_sheet(home, entry, "d").suggestions] == ["music"]
    reviews.save_review(home, DESK, entry, "d", [])
    (decision,) = desk.document_history(home, entry, "d").events[0].decisions
    assert (decision.concept, decision.source) == ("music", "rejected")
