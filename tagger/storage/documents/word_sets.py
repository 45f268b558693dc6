"""The search index in PostgreSQL: each document's set of words, and its folded text for phrases.

PostgreSQL's own phrase search knows only a text's first 16,383 words.
"""

from collections.abc import Sequence
from itertools import batched
from typing import Any

import sqlalchemy as sa

from tagger.domain.search import Phrase, Query
from tagger.storage.schema.documents import documents, texts
from tagger.storage.schema.search import (
    PostgresqlType,
    search_terms,
    sort_key,
    title_keys,
    word_sets,
)
from tagger.storage.sql.dialects import is_sqlite
from tagger.storage.sql.key_lists import among

AT_ONCE = 200
# A set holds a megabyte. A text with more is searched without it.
WORD_LETTERS, MOST_BYTES, UNLISTED = 40, 900_000, "?"


def refresh(connection: sa.Connection, pks: Sequence[int]) -> None:
    """Indexes documents anew after a title, name or text has changed. In SQLite, triggers do."""
    if is_sqlite(connection):
        return
    stored = sa.select(documents, texts.c.body).select_from(documents.outerjoin(texts))
    for some in batched(pks, AT_ONCE):
        for table in (word_sets, title_keys):
            connection.execute(table.delete().where(among(table.c.document_pk, some)))
        rows = connection.execute(stored.where(among(documents.c.pk, some))).all()
        keys = [{"document_pk": row.pk, "key": sort_key(row.title or row.name)} for row in rows]
        connection.execute(title_keys.insert(), keys)
        insert = word_sets.insert().values(
            words=sa.func.array_to_tsvector(sa.func.string_to_array(sa.bindparam("listed"), " "))
        )
        connection.execute(insert, list(map(_indexed, rows)))


def _indexed(row: Any) -> dict[str, object]:
    name = row.name if row.id == row.name else f"{row.name} {row.id}"
    title, name, body = (search_terms(each).split() for each in (row.title, name, row.body))
    listed = " ".join({word[:WORD_LETTERS] for word in (*title, *name, *body)})
    return {
        "document_pk": row.pk,
        "heading": f" {' '.join(title)} | {' '.join(name)} ",
        "body": f" {' '.join(body)} ",
        "listed": listed if len(listed.encode()) <= MOST_BYTES else UNLISTED,
    }


def _within(column: sa.ColumnElement[str], phrase: Phrase) -> sa.ColumnElement[bool]:
    return sa.func.strpos(column, f" {' '.join(phrase.words)}{' ' * (not phrase.is_prefix)}") > 0


def matching(query: Query, *, in_heading: bool = False) -> sa.Select[int]:
    """Builds the query for the keys of the documents that match, or whose title or name does."""
    # Folded words hold no quote, so nothing that was typed can become an operator.
    words = " & ".join(
        f"'{word[:WORD_LETTERS]}'{':*' * (phrase.is_prefix and number == len(phrase.words))}"
        for phrase in query.phrases
        for number, word in enumerate(phrase.words, 1)
    )

    def listing(wanted: str) -> sa.ColumnElement[bool]:
        return word_sets.c.words.bool_op("@@")(sa.cast(wanted, PostgresqlType("tsquery")))

    is_unlisted = listing(f"'{UNLISTED}'")
    found = sa.select(word_sets.c.document_pk).where(listing(words) | is_unlisted)
    for phrase in query.phrases:
        holds = _within(word_sets.c.heading, phrase)
        if not in_heading:
            is_listed = len(phrase.words) == 1 and len(phrase.words[0]) < WORD_LETTERS
            holds = (~is_unlisted if is_listed else sa.false()) | holds
            holds |= _within(word_sets.c.body, phrase)
        found = found.where(holds)
    return found
