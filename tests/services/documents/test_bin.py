import pytest

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.documents import ReadState, Text
from tagger.domain.library import LibraryView
from tagger.errors import ForbiddenError
from tagger.services.documents import bin, erasure, lookup
from tagger.services.intake import extract, store_file
from tagger.services.library import browsing
from tagger.services.review import reviews
from tagger.services.review.corrections import correct_text
from tagger.services.tagging.backlog import Backlog
from tagger.services.tagging.live_models import LiveModels
from tagger.storage.documents import documents, search
from tests.support.samples import SHIPS, STARS, records

pytestmark = pytest.mark.databases

SECRET = f"Zyzzyva quokka\n\n{STARS} {SHIPS} Nobody at the observatory may learn of the xylograph."


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.folder.rglob("*") if path.is_file()).lower()


@pytest.mark.databases("sqlite")
def test_erasing_leaves_no_word_behind(home, entry, add_records, parser, monkeypatch):
    monkeypatch.setattr(search, "PAGES_A_STEP", 1)
    add_records(records(200))
    id_ = store_file.add_file(home, OPERATOR, "wombat.txt", SECRET.encode()).id
    secret = extract.read_document(home, parser, id_)
    fingerprint = lookup.document_text(home, secret).fingerprint
    reviews.save_review(home, OPERATOR, entry, id_, ["astronomy"])
    add_records([{"id": "waiting", "text": f"{STARS} {SHIPS}"}])
    Backlog(home, LiveModels(home)).score_waiting(entry)

    def quoted():
        tags = reviews.view_document(home, entry, "waiting").proposal.suggestions
        return {similar.id for tag in tags for similar in tag.evidence.similar}

    correct_text(home, OPERATOR, id_, 0, None, "Corrected: a platypus.")
    words = [b"zyzzyva", b"ylograph", b"wombat", b"latypus", fingerprint.encode()]
    assert all(word in stored_bytes(home) for word in words)
    similar = quoted()
    assert id_ in similar
    assert erasure.erase(home, OPERATOR, [secret.pk]) == []  # it is not in the bin
    bin.move_to_bin(home, [secret.pk])
    with pytest.raises(ForbiddenError):
        erasure.erase(home, User("reviewer", AccountRole.REVIEWER), [secret.pk])
    assert erasure.erase(home, OPERATOR, [secret.pk]) == [secret.pk]

    assert [word for word in words if word in stored_bytes(home)] == []
    assert quoted() == similar - {id_}
    assert browsing.list_page(home, entry, LibraryView("notes")).total == 200


def test_a_shared_file_stays_and_an_unread_one_is_read_after_its_return(home, entry):
    first = lookup.find_document(home, store_file.add_file(home, OPERATOR, "a.txt", b"Text").id)
    with home.database.write() as connection:
        second = documents.add(connection, "twin", "b.txt", "a", original=first.original)
    assert bin.move_to_bin(home, [first.pk, second, 99]) == [first.pk, second]
    erasure.erase(home, OPERATOR, [first.pk])
    assert bin.restore(home, [first.pk, second]) == [second]
    twin = lookup.find_document(home, "twin")
    assert (twin.state, lookup.original_path(home, twin).read_text()) == (
        ReadState.WAITING,
        "Text",
    )


def test_the_running_model_follows_the_bin_and_corrections(home, entry, add_records):
    add_records([{"id": "taught", "text": SECRET, "labels": ["painting"]}, *records(12)])
    add_records([{"id": "copy", "text": f"Reprint. {SECRET}"}])
    models, key = LiveModels(home), lookup.find_document(home, "taught").pk

    def copy_has_its_tag():
        Backlog(home, models).score_waiting(entry)
        tags = reviews.view_document(home, entry, "copy").proposal.suggestions
        return any(tag.selected for tag in tags if tag.id == "painting")

    def confidences(live):
        (tags,) = live.suggester(entry).suggest([Text("", STARS)])
        return {tag.id: tag.confidence for tag in tags}

    assert copy_has_its_tag()
    bin.move_to_bin(home, [key])
    assert not copy_has_its_tag()
    assert confidences(models) == pytest.approx(confidences(LiveModels(home)), abs=1e-3)
    bin.restore(home, [key])
    assert copy_has_its_tag()

    with home.database.write() as connection:
        bin.rescore_in_all_taxonomies(connection, [key])
    correct_text(home, OPERATOR, "taught", 0, None, "Easel")
    assert not copy_has_its_tag()
    bin.move_to_bin(home, list(range(1, 14)))
    assert confidences(models) == pytest.approx(confidences(LiveModels(home)), abs=1e-3)
