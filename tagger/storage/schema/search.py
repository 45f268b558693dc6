"""The search index, the triggers that keep it right in SQLite, and the library's other indexes.

The index holds no copy of the texts, so it can only drop a document when it is given the words
that it was filled with. A change to `fold` therefore needs a revision that fills it anew.
"""

from typing import Any

import sqlalchemy as sa

from tagger.domain.search import SEARCHED_CHARACTERS, fold
from tagger.storage.schema.base import INTEGER, column, metadata, owner
from tagger.storage.schema.documents import documents
from tagger.storage.schema.taggings import taggings
from tagger.storage.sql.dialects import is_sqlite

SORTED_CHARACTERS = 40

# An FTS5 table, which Alembic cannot describe. Its own tables' names start with its name.
search = sa.table("search", sa.column("rowid"), sa.column("search"))


class PostgresqlType(sa.types.UserDefinedType[str]):
    """One of PostgreSQL's types, without the import of its dialect."""

    cache_ok = True

    def __init__(self, name: str) -> None:
        self.name = name

    def get_col_spec(self, **options: Any) -> str:
        return self.name


# What stands for it in PostgreSQL. See tagger.storage.documents.word_sets.
word_sets = sa.Table(
    search.name,
    sa.MetaData(),
    sa.Column(
        "document_pk", INTEGER, sa.ForeignKey(documents.c.pk, ondelete="CASCADE"), primary_key=True
    ),
    column("heading", sa.Text),
    column("body", sa.Text),
    column("words", PostgresqlType("tsvector")),
)

title_keys = sa.Table(
    "title_keys",
    metadata,
    owner("document_pk", "documents", primary_key=True),
    column("key", sa.Text),
)

UNSCORED = "proposal_pk IS NULL AND stale > 0"  # a query must spell it so to use the index
sa.Index("ix_taggings_unscored", taggings.c.taxonomy_pk, sqlite_where=sa.text(UNSCORED))
sa.Index(
    "ix_taggings_automatic",
    *taggings.c["taxonomy_pk", "review_pk", "sampled"],
    sqlite_where=taggings.c.automatic_pk.is_not(None),
)


def is_declared(name: str | None, kind: str, _: object) -> bool:
    """Tells Alembic which tables to compare."""
    return not (kind == "table" and name and name.startswith(search.name))


def search_terms(text: str | None) -> str:
    """Folds a text into the words that the index holds, as far as a text is searched."""
    return fold((text or "")[:SEARCHED_CHARACTERS])


def sort_key(title: str) -> str:
    """Folds the start of a title into the key that the Library sorts it by."""
    return " ".join(fold(title[:SORTED_CHARACTERS]).split())


def _change(command: str, row: str, body: str, source: str) -> str:
    """Writes the SQL that adds a document to the index, or drops it from there.

    A record enters with its text, in one step. A file can be found by name before it is read.
    """
    return f"""
        INSERT INTO search (search, rowid, title, name, body)
        SELECT {command}, {row}.pk, search_terms({row}.title),
            search_terms({row}.name || ' ' || iif({row}.id = {row}.name, '', {row}.id)),
            search_terms({body})
        FROM {source} AND ({row}.original IS NOT NULL OR {body} IS NOT NULL);
    """


def _document(command: str, row: str) -> str:
    source = f"(SELECT 1) LEFT JOIN texts ON document_pk = {row}.pk WHERE true"
    return _change(command, row, "body", source)


def _text(row: str, before: str, after: str) -> str:
    source = f"documents WHERE pk = {row}.document_pk"
    return _change(_DROP, "documents", before, source) + _change(_ADD, "documents", after, source)


_ADD, _DROP = "NULL", "'delete'"
_KEY = "sort_key(iif(new.title = '', new.name, new.title))"
_TRIGGERS = {
    "AFTER INSERT ON documents": f"""
        {_document(_ADD, "new")}
        INSERT INTO title_keys VALUES (new.pk, {_KEY});
    """,
    "AFTER UPDATE OF id, title, name, original ON documents": f"""
        {_document(_DROP, "old")} {_document(_ADD, "new")}
        UPDATE title_keys SET key = {_KEY} WHERE document_pk = new.pk;
    """,
    "BEFORE DELETE ON documents": _document(_DROP, "old"),
    "AFTER INSERT ON texts": _text("new", "NULL", "new.body"),
    "AFTER UPDATE OF body ON texts": _text("new", "old.body", "new.body"),
    "AFTER DELETE ON texts": _text("old", "old.body", "NULL"),
}


def drop_triggers(connection: sa.Connection) -> None:
    for number in range(len(_TRIGGERS) * is_sqlite(connection)):
        connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS search_{number}")


def create_triggers(connection: sa.Connection) -> None:
    if is_sqlite(connection) and sa.inspect(connection).has_table(search.name):
        for number, (event, steps) in enumerate(_TRIGGERS.items()):
            connection.exec_driver_sql(f"CREATE TRIGGER search_{number} {event} BEGIN {steps} END")
