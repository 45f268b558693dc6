from datetime import timedelta

import pytest

from tagger.services.upkeep.tidying import tidy
from tagger.storage.schema.base import now
from tagger.storage.schema.taggings import filings
from tagger.storage.tagging import proposals, taggings
from tests.support.proposals import EXPLAINED
from tests.support.samples import STARS

pytestmark = pytest.mark.databases


@pytest.mark.parametrize(("hours", "kept"), [(1, 4), (3, 2), (24 * 8, 1)])
def test_replaced_proposals_do_not_pile_up(home, entry, add_records, monkeypatch, hours, kept):
    add_records([{"id": "d", "text": STARS}])
    with home.database.write() as connection:
        tagging = taggings.find(connection, entry.pk, "d")
        pks = [proposals.add(connection, tagging, 0, []) for _ in range(4)]
    monkeypatch.setattr(proposals, "now", lambda: now() + timedelta(hours=hours))
    tidy(home)
    with home.database.read() as connection:
        assert [pk for pk in pks if proposals.find(connection, pk)] == pks[-kept:]


def test_a_batch_of_proposals_respects_what_happened_meanwhile(home, entry, add_records):
    ids = ["plain", "marked", "reviewed"]
    add_records([{"id": id_, "text": STARS} for id_ in ids])
    with home.database.read() as connection:
        waiting = taggings.stale(connection, entry.pk, 9)
    add_records([{"id": "reviewed", "text": STARS, "labels": ["botany"]}])
    with home.database.write() as connection:
        taggings.update(connection, waiting[0], stale=1)
        taggings.update(connection, waiting[1], stale=2)
        proposals.put_all(
            connection, entry.pk, 0, [proposals.NewProposal(t, EXPLAINED) for t in waiting]
        )
        plain, marked, reviewed = map(taggings.by_id(connection, entry.pk, ids).get, ids)
        assert (plain.stale, marked.stale, reviewed.proposal_pk) == (0, 1, None)
        assert proposals.find(connection, plain.proposal_pk).suggestions == EXPLAINED
        filed = connection.execute(filings.select().filter_by(concept="astronomy"))
        assert [row.document_pk for row in filed] == [plain.document.pk, marked.document.pk]
