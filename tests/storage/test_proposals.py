from datetime import timedelta

import pytest

from tagger.storage import proposals, taggings
from tagger.storage.schema.base import now
from tests.samples import STARS


@pytest.mark.parametrize(("hours", "kept"), [(1, 4), (3, 2), (24 * 8, 1)])
def test_replaced_proposals_do_not_pile_up(home, entry, add_records, monkeypatch, hours, kept):
    add_records([{"id": "d", "text": STARS}])
    with home.database.write() as connection:
        tagging = taggings.find(connection, entry.pk, "d")
        pks = [proposals.add(connection, tagging, 0, []) for _ in range(4)]
        monkeypatch.setattr(proposals, "now", lambda: now() + timedelta(hours=hours))
        proposals.remove_replaced(connection)
        assert [pk for pk in pks if proposals.find(connection, pk)] == pks[-kept:]
