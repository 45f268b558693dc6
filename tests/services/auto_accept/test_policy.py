import pytest

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.queue import QueueView
from tagger.domain.taxonomy.edits import Add
from tagger.errors import ForbiddenError, InputError
from tagger.services.auto_accept import policy, run
from tagger.services.auto_accept.policy import PromiseState
from tagger.services.auto_accept.run import keep_promises
from tagger.services.review import queue, reviews
from tagger.services.tagging import versions
from tagger.services.tagging.examples import current_review_pks
from tagger.services.taxonomy.editing import edit_concept
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.storage.tagging import taggings
from tests.support.held_out import measured_model, waiting


@pytest.fixture
def live(home, entry):
    return measured_model(home)


def accepted(home, ids):
    keep_promises(home)
    entry = find_taxonomy(home)
    return [id_ for id_ in ids if reviews.view_document(home, entry, id_).automatic]


def promise(home):
    return policy.current_status(home, OPERATOR, find_taxonomy(home)).promises[0]


def test_only_what_the_reviews_assure_can_be_promised(home, live):
    possible = policy.current_status(home, OPERATOR, live).possible
    assert possible.highest == 94
    assert [possible.cut_for(percent).share.value for percent in (94, 70)] == [0.6, 1]
    for precision, sample, cause in [
        (95, 10, "do not show"),
        (100, 10, "to 99"),
        (90, 0, "from 1"),
    ]:
        with pytest.raises(InputError, match=cause):
            policy.switch_on(home, OPERATOR, live, precision, sample)
    with pytest.raises(ForbiddenError):
        policy.switch_on(home, User("r", AccountRole.REVIEWER), live, 90, 10)
    assert accepted(home, waiting(home, "sure", 1)) == []


def test_sure_fresh_and_free_documents_are_accepted_and_teach_nothing(home, live):
    on_desk, stale, *sure = waiting(home, "sure", 62)
    unsure = waiting(home, "unsure", 1, 0.6)
    assert queue.hand_out(home, OPERATOR, live, "desk", QueueView(), held=on_desk) == on_desk
    with home.database.write() as connection:
        taggings.update(connection, taggings.find(connection, live.pk, stale), stale=1)
    taught = current_review_pks(home, live)
    policy.switch_on(home, OPERATOR, live, 90, 25)
    assert accepted(home, [on_desk, stale, *sure, *unsure]) == sure
    assert current_review_pks(home, live) == taught
    views = [reviews.view_document(home, live, id_) for id_ in sure]
    assert {view.automatic.labels for view in views} == {("astronomy",)}
    assert 8 <= sum(view.blind for view in views) <= 22

    unread = [view.document.id for view in views if not view.blind]
    assert policy.withdraw(home, OPERATOR, live, promise(home)) == len(unread)
    assert waiting(home, "sure", 62)[1] == stale  # all are scored again
    assert accepted(home, [stale, *unread]) == [stale]
    policy.switch_on(home, OPERATOR, live, 85, 25)
    assert accepted(home, unread) == []

    policy.switch_off(home, OPERATOR, live)
    assert accepted(home, waiting(home, "later", 1)) == []


def test_acceptance_needs_evidence_for_the_model_and_the_concept(home, live):
    policy.switch_on(home, OPERATOR, live, 90, 10)
    versions.restore_model(home, OPERATOR, live, 0)
    of_the_starter = waiting(home, "starter", 1)
    assert accepted(home, of_the_starter) == []

    versions.restore_model(home, OPERATOR, live, 1)
    edit_concept(home, OPERATOR, find_taxonomy(home), Add("Comets", "astronomy", id="comets"))
    reviews.save_review(home, OPERATOR, find_taxonomy(home), "held-0", ["astronomy"])
    with home.database.write() as connection:
        taggings.update(connection, taggings.find(connection, live.pk, "starter-0"), stale=0)
    old, new = waiting(home, "old", 1), waiting(home, "new", 1, concept="comets")
    assert accepted(home, [*of_the_starter, *old, *new]) == old


def test_acceptance_waits_for_its_blind_reviews_and_stops_when_they_disagree(
    home, live, add_records, monkeypatch
):
    monkeypatch.setattr(run, "MOST_AWAITED", 5)
    ids = waiting(home, "sure", 20)
    policy.switch_on(home, OPERATOR, live, 90, 100)
    assert accepted(home, ids) == ids[:5]

    reviews.save_review(home, OPERATOR, live, ids[0], ["music"])
    reviews.save_review(home, OPERATOR, live, ids[0], ["astronomy"])  # no longer blind
    add_records([{"id": ids[1], "text": ids[1], "labels": ["astronomy"]}])
    assert len(accepted(home, ids)) == 7
    blind = policy.promise_record(home, OPERATOR, live, promise(home)).blind
    assert (blind.documents, blind.precision.value) == (1, 0)

    reviews.save_review(home, OPERATOR, live, ids[2], ["music"])
    assert len(accepted(home, ids)) == 7
    assert promise(home).state is PromiseState.BROKEN


def test_a_review_that_saw_the_proposal_is_not_blind(home, live):
    (id_,) = waiting(home, "sure", 1)
    seen = reviews.view_document(home, live, id_).proposal.pk
    policy.switch_on(home, OPERATOR, live, 90, 100)
    assert accepted(home, [id_]) == [id_]
    reviews.save_review(home, OPERATOR, live, id_, ["astronomy"], proposal_pk=seen)
    assert policy.promise_record(home, OPERATOR, live, promise(home)).blind.documents == 0
