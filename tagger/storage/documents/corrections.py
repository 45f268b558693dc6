"""Replaces a document's title or text, and keeps what it said before."""

import sqlalchemy as sa

from tagger.domain.copies import Sketch
from tagger.domain.documents import Text
from tagger.storage.documents import copies, word_sets
from tagger.storage.schema.documents import corrections, documents, sketch_keys, sketches, texts


def record(connection: sa.Connection, pk: int, author: str, old: Text, new: Text) -> None:
    """Keeps the parts of the old text that a correction changes, and raises the edition."""
    parts = {"title": old.title, "body": old.body}
    earlier = {part: was for part, was in parts.items() if was != getattr(new, part)}
    connection.execute(corrections.insert().values(document_pk=pk, author=author, **earlier))
    own = documents.update().where(documents.c.pk == pk)
    connection.execute(own.values(edition=documents.c.edition + 1))


def replace_text(connection: sa.Connection, pk: int, new: Text, sketched: Sketch) -> None:
    """Replaces a document's title and text, with its sketch and its words in the search index.

    The document keeps its side, or a held-out review could come to have been trained on.
    """
    connection.execute(documents.update().where(documents.c.pk == pk).values(title=new.title))
    connection.execute(texts.update().where(texts.c.document_pk == pk).values(body=new.body))
    for table in (sketches, sketch_keys):
        connection.execute(table.delete().where(table.c.document_pk == pk))
    copies.add(connection, {pk: sketched})
    word_sets.refresh(connection, [pk])
