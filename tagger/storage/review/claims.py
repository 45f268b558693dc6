"""Which document lies on which desk. A desk is a browser tab, and holds one at most."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from tagger.storage.schema.base import now
from tagger.storage.schema.taggings import claims

LIFETIME = timedelta(minutes=3)  # without a sign of life from the desk


@dataclass(frozen=True)
class Claim:
    """A desk's hold on a document, which keeps it from being handed to another desk."""

    desk: str
    holder: str  # the user's name


def by_document(connection: sa.Connection, taxonomy_pk: int) -> dict[int, Claim]:
    """Returns the claims that have not run out, by their document's key."""
    live = claims.select().where(claims.c.taxonomy_pk == taxonomy_pk, claims.c.expires > now())
    return {row.document_pk: Claim(row.desk, row.holder) for row in connection.execute(live)}


def put(connection: sa.Connection, taxonomy_pk: int, document_pk: int, claim: Claim) -> None:
    """Stores a claim, in place of any other of the desk and any other on the document."""
    on_it = (claims.c.taxonomy_pk == taxonomy_pk) & (claims.c.document_pk == document_pk)
    replaced = on_it | (claims.c.desk == claim.desk) | (claims.c.expires <= now())
    connection.execute(claims.delete().where(replaced))
    row = {"taxonomy_pk": taxonomy_pk, "document_pk": document_pk, "expires": now() + LIFETIME}
    connection.execute(claims.insert(), row | vars(claim))


def drop(connection: sa.Connection, desk: str) -> None:
    connection.execute(claims.delete().where(claims.c.desk == desk))
