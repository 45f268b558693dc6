from datetime import timedelta

import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.queue import QueueOrder, QueueView
from tagger.domain.training.runs import Method, Verdict
from tagger.services.review import queue, reviews
from tagger.services.tagging import rescoring
from tagger.services.tagging.versions import ModelEntry, make_live, restore_model
from tagger.storage.schema.reviews import reviews as review_rows
from tagger.storage.schema.taggings import sweeps
from tagger.storage.tagging import proposals, taggings
from tagger.storage.training import models
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, records

WAITING = [{"id": f"d{number}", "text": f"Entry {number}"} for number in range(60)]
IDS = [row["id"] for row in WAITING]


@pytest.fixture
def score(home, entry):
    """Stands in for the worker, and returns the ids in the order that it took them."""

    def score():
        with home.database.write() as connection:
            stale = taggings.stale(connection, entry.pk, 999)
            for tagging in stale:
                pk = proposals.add(connection, tagging, 0, [])
                taggings.update(connection, tagging, proposal_pk=pk, stale=0)
        return [tagging.document.id for tagging in stale]

    return score


@pytest.fixture
def wait(home):
    """Moves the reviews and sweeps into the past, and then lets the schedule run."""

    def wait(time):
        with home.database.write() as connection:
            for column in (review_rows.c.created, sweeps.c.started):
                (key,) = column.table.primary_key
                for pk, at in connection.execute(
                    column.table.select().with_only_columns(key, column)
                ).all():
                    connection.execute(
                        column.table.update().where(key == pk).values({column: at - time})
                    )
        rescoring.start_due_sweeps(home)

    return wait


@pytest.fixture
def review(home, entry, add_records, score):
    add_records(WAITING)
    score()
    return lambda id_: reviews.save_review(home, OPERATOR, entry, id_, ["music"])


def test_the_head_and_near_copies_then_new_documents_then_the_backlog(
    home, entry, add_records, score, review
):
    add_records({"id": id_, "text": f"{SHIPS} {id_}"} for id_ in ("original", "copy", "settled"))
    score()
    review("settled")
    score()
    restore_model(home, OPERATOR, entry, 0)
    review("original")
    add_records([{"id": "new", "text": "New"}])
    assert score() == [*IDS[:8], "copy", "new", *IDS[8:]]


def test_an_open_desk_has_its_own_next_documents_scored_again(home, entry, score, review):
    def take(order, skipped=()):
        return queue.hand_out(home, OPERATOR, entry, "desk", QueueView(order), skipped)

    review(take(QueueOrder.OLDEST, IDS[:20]))
    assert take(QueueOrder.OLDEST, IDS[:20]) == IDS[21]
    assert score() == IDS[21:29]
    take(QueueOrder.OLDEST, IDS[:22])
    assert score() == [IDS[29]]

    for id_ in IDS[40:50]:
        propose(home, entry, id_, [ticked("music")])
    review(take(QueueOrder.CONFIDENT))
    take(QueueOrder.CONFIDENT)
    assert score() == IDS[41:49]


def test_a_sweep_leaves_urgent_documents_ahead_only_until_they_are_scored(
    home, entry, add_records, score, review
):
    add_records([{"id": "copy", "text": WAITING[-1]["text"]}])
    score()
    review(IDS[-1])
    restore_model(home, OPERATOR, entry, 0)
    assert score() == [*IDS[:8], "copy", *IDS[8:-1]]
    restore_model(home, OPERATOR, entry, 0)
    assert score() == [*IDS[:-1], "copy"]


def test_an_imported_review_reaches_its_copies_at_once_and_the_rest_after_a_pause(
    add_records, score, review, wait
):
    add_records([{"id": "record", "text": WAITING[-1]["text"], "labels": ["music"]}])
    wait(rescoring.PAUSE / 2)
    assert score() == [*IDS[:8], IDS[-1]]
    wait(rescoring.PAUSE)
    assert score() == IDS
    wait(timedelta(days=9))
    assert score() == []


def test_a_steady_reviewer_causes_ever_rarer_sweeps(add_records, score, review, wait):
    add_records({"id": f"e{number}", "text": f"Extra {number}"} for number in range(60))
    score()
    swept_after = []
    for count, id_ in enumerate([*IDS, *(f"e{number}" for number in range(40))], 1):
        review(id_)
        wait(timedelta(seconds=10))
        if len(score()) > rescoring.HEAD_OF_QUEUE:
            swept_after.append(count)
    assert swept_after == [20, 40, 80]


def test_a_long_queue_rests_longer_between_sweeps(home, entry, score, review, wait, monkeypatch):
    monkeypatch.setattr(rescoring, "REST_PER_DOCUMENT", timedelta(minutes=1))
    restore_model(home, OPERATOR, entry, 0)
    score()
    review(IDS[0])
    wait(timedelta(minutes=50))
    assert score() == IDS[1:9]
    wait(timedelta(minutes=10))
    assert score() == IDS[1:]


def test_a_sweep_waits_for_the_last_one_to_end(home, entry, score, review, wait):
    restore_model(home, OPERATOR, entry, 0)
    review(IDS[0])
    for _ in ("the unfinished sweep", "the next"):
        wait(timedelta(days=1))
        assert score() == IDS[1:]


def test_a_published_method_is_not_swept(home, entry, add_records, score, review, wait):
    with home.database.write() as connection:
        verdict = Verdict(0, None, None, True, "")
        models.add(connection, entry.pk, ModelEntry(1, Method.HAN, "encoder", verdict=verdict))
        make_live(connection, entry, 1)
    score()
    add_records(records(30))
    wait(timedelta(days=1))
    assert score() == IDS[:8]
