import pytest
import sqlalchemy as sa

from tagger.domain.accounts import OPERATOR
from tagger.services.library import status_counts
from tagger.services.taxonomy.removal import finish_deletions
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy, list_taxonomies
from tagger.storage.schema.base import metadata
from tagger.storage.taxonomy import removal
from tests.support import samples
from tests.support.proposals import propose, ticked

pytestmark = pytest.mark.databases


def test_a_deletion_that_was_cut_short_shows_nothing_and_is_finished_later(
    home, entry, add_records, monkeypatch
):
    add_records(rows := samples.records(5))
    propose(home, entry, rows[-1]["id"], [ticked("botany")])
    monkeypatch.setattr(removal, "DOCUMENTS_A_STEP", 2)
    with home.database.write() as connection:
        removal.mark_deleted(connection, entry.pk)
        assert removal.remove_some(connection)
    assert list_taxonomies(home) == []

    import_taxonomy(home, OPERATOR, "subjects.tsv", samples.TAXONOMY)
    assert add_records([*rows[:3], {"id": "later", "text": samples.STARS}]).reviews == 3
    finish_deletions(home)
    counts = status_counts.count_documents(home, new := find_taxonomy(home))
    assert (counts.documents, counts.reviewed) == (6, 3)
    owned = [t.c.taxonomy_pk for t in metadata.tables.values() if "taxonomy_pk" in t.c]
    with home.database.read() as connection:
        assert {pk for column in owned for pk in connection.scalars(sa.select(column))} == {new.pk}
