"""Deletes a taxonomy: it is gone at once, and its many rows follow in short steps."""

import sqlalchemy as sa

from tagger.storage.schema.jobs import jobs
from tagger.storage.schema.label_studio import studio_projects, tree_keys
from tagger.storage.schema.models import measurements, models
from tagger.storage.schema.reviews import proposals, reviews
from tagger.storage.schema.taggings import filings, taggings
from tagger.storage.schema.taxonomies import DELETED, concept_requests, taxonomies
from tagger.storage.sql.key_lists import among

DOCUMENTS_A_STEP = 100


def mark_deleted(connection: sa.Connection, pk: int) -> None:
    """Marks a taxonomy as deleted, frees its name, and drops what can be found without it."""
    own = taxonomies.update().where(taxonomies.c.pk == pk)
    connection.execute(own.values(revision=DELETED, name=f"deleted {pk}"))  # no name has a space
    for table in (jobs, studio_projects, tree_keys, models, measurements, concept_requests):
        connection.execute(table.delete().where(table.c.taxonomy_pk == pk))


def remove_some(connection: sa.Connection) -> bool:
    """Removes some rows of any taxonomy that was deleted. Says whether there were any."""
    deleted = sa.select(taxonomies.c.pk).where(taxonomies.c.revision == DELETED)
    if (pk := connection.scalar(deleted)) is None:
        return False
    key = taggings.c.document_pk
    first = sa.select(key).where(taggings.c.taxonomy_pk == pk).order_by(key)
    if keys := connection.scalars(first.limit(DOCUMENTS_A_STEP)).all():
        for table in (filings, taggings, reviews, proposals):
            # The sum keeps SQLite from going through all that the taxonomy has.
            own = (table.c.taxonomy_pk + 0 == pk) & among(table.c.document_pk, keys)
            connection.execute(table.delete().where(own))
    else:
        connection.execute(taxonomies.delete().where(taxonomies.c.pk == pk))
    return True
