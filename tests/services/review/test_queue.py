import shutil
from datetime import timedelta

import pytest

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.documents import Batch, ReadState
from tagger.domain.queue import QueueOrder, QueueView, certainty
from tagger.domain.tagging.suggestions import Suggestion
from tagger.services.home import Home
from tagger.services.library import facets
from tagger.services.review import queue, reviews
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tagger.settings import Settings
from tagger.storage.documents import documents
from tagger.storage.review import claims
from tagger.storage.schema.taggings import taggings as tagging_rows
from tests.support.proposals import propose
from tests.support.records import add_rows
from tests.support.samples import TAXONOMY
from tests.support.servers import ROOT
from tests.support.unread import accept_unread_tags

pytestmark = pytest.mark.databases

COLLEAGUE = User("colleague", AccountRole.REVIEWER)
PROPOSED = {
    "unscored": None,
    "likely music": ("music", 0.6),
    "sure botany": ("botany", 0.99),
    "doubtful music": ("music", 0.35),
    "likely botany": ("botany", 0.7),
}


@pytest.fixture
def walk(home, entry, add_records):
    """Fills the queue, and gives a way to skip through it."""
    add_records({"id": id_, "text": id_, "lang": "EN"} for id_ in PROPOSED)
    for id_, tag in PROPOSED.items():
        if tag:
            propose(home, entry, id_, [Suggestion(tag[0], tag[0], tag[1], True)])

    def walk(order=QueueOrder.OLDEST, **filters):
        seen = []
        while id_ := queue.hand_out(home, OPERATOR, entry, "a", QueueView(order, **filters), seen):
            seen.append(id_)
        return seen

    return walk


def test_each_order_reaches_every_document(walk):
    assert walk(QueueOrder.OLDEST) == list(PROPOSED)
    by_certainty = ["doubtful music", "likely music", "likely botany", "sure botany"]
    assert walk(QueueOrder.CONFIDENT) == [*reversed(by_certainty), "unscored"]


def test_filters(home, entry, walk):
    add_rows(home, [{"id": "neu", "text": "Neu", "lang": "de"}], Batch.new("a"))
    (batch,) = facets.list_facets(home).batches
    assert walk(language="de") == walk(QueueOrder.CONFIDENT, batch_pk=batch.pk) == ["neu"]
    assert walk(language="en", batch_pk=batch.pk) == []
    assert walk(branch="science", language="en") == ["sure botany", "likely botany"]
    accept_unread_tags(home, entry, "sure botany", sampled=True)
    assert walk(branch="science") == ["likely botany"]
    with home.database.write() as connection:
        documents.set_state(connection, documents.find(connection, "neu").pk, ReadState.BINNED)
    assert walk() == list(PROPOSED)


def test_a_desk_keeps_its_document_until_its_claim_runs_out(home, entry, walk, monkeypatch):
    def take(user, desk, held=None):
        return queue.hand_out(home, user, entry, desk, QueueView(QueueOrder.OLDEST), held=held)

    assert take(OPERATOR, "a") == take(OPERATOR, "a") == "unscored"
    assert take(COLLEAGUE, "b", held="unscored") == "likely music"
    assert take(COLLEAGUE, "b", held="likely botany") == "likely botany"
    assert queue.hold(home, OPERATOR, entry, "c", "likely music") is None

    later = claims.now() + timedelta(minutes=2)
    monkeypatch.setattr(claims, "now", lambda: later)
    assert queue.hold(home, COLLEAGUE, entry, "b", "likely botany") is None
    later += timedelta(minutes=2)
    assert take(COLLEAGUE, "d") == "unscored"
    assert queue.hold(home, OPERATOR, entry, "a", "unscored") == "colleague"
    assert queue.hold(home, OPERATOR, entry, "a", "likely botany") == "colleague"

    reviews.save_review(home, OPERATOR, entry, "likely botany", [])
    assert take(COLLEAGUE, "b", held="likely botany") == "likely music"


def test_a_claim_holds_in_one_taxonomy(home, entry, walk):
    import_taxonomy(home, OPERATOR, "other.tsv", TAXONOMY)
    for each in entry, find_taxonomy(home, "other"):
        assert (
            queue.hand_out(home, OPERATOR, each, each.name, QueueView(QueueOrder.OLDEST))
            == "unscored"
        )


def test_every_fifth_review_is_a_waiting_blind_one(home, entry, add_records):
    ids = [f"d{number}" for number in range(30)]
    add_records({"id": id_, "text": id_} for id_ in ids)
    for id_ in ids[-2:]:
        propose(home, entry, id_, [Suggestion("music", "Music", 0.99, True)])
        accept_unread_tags(home, entry, id_, sampled=True)
    handed = []
    for _ in range(15):
        handed.append(queue.hand_out(home, OPERATOR, entry, "a", QueueView(QueueOrder.OLDEST)))
        reviews.save_review(home, OPERATOR, entry, handed[-1], [])
    assert handed == [*ids[:4], "d28", *ids[4:8], "d29", *ids[8:13]]


def test_an_upgrade_orders_stored_proposals_and_finds_languages(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "released" / "format-1.zip", tmp_path)
    home = Home(Settings(tmp_path / "home"))
    view = reviews.view_document(home, find_taxonomy(home), "waiting")
    own = tagging_rows.select().where(tagging_rows.c.document_pk == view.document.pk)
    with home.database.read() as connection:
        stored = connection.execute(own).one().certainty
    assert 0 < stored == pytest.approx(certainty(view.proposal.suggestions))
    assert facets.list_facets(home).languages == ["en"]
