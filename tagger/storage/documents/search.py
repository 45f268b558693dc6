"""Looks words up in the search index."""

import sqlalchemy as sa

from tagger.domain.search import Query
from tagger.storage.documents import word_sets
from tagger.storage.schema.search import search
from tagger.storage.sql.dialects import is_sqlite
from tagger.storage.sql.key_lists import among, fetch_keys

MOST_WEIGHED = 10_000  # matches; weighing more takes too long, and such words say little
TITLE_WEIGHT, NAME_WEIGHT = 8, 4
PAGES_A_STEP = 500


def _matching(connection: sa.Connection, query: Query, in_heading: bool = False) -> sa.Select[int]:
    if not is_sqlite(connection):
        return word_sets.matching(query, in_heading=in_heading)
    # Folded words hold no quote, so nothing that was typed can become an operator.
    phrases = (f'"{" ".join(each.words)}"{"*" * each.is_prefix}' for each in query.phrases)
    wanted = f"{{title name}}: ({' '.join(phrases)})" if in_heading else " ".join(phrases)
    return sa.select(search.c.rowid).where(search.c.search.op("MATCH")(wanted))


def matches(connection: sa.Connection, query: Query) -> list[int]:
    """Finds the keys of the documents that match. A query without words matches nothing."""
    return fetch_keys(connection, _matching(connection, query)) if query.phrases else []


def best_first(connection: sa.Connection, query: Query, keys: list[int]) -> list[int]:
    """Orders the keys of matches by BM25, the best first.

    Very many matches, and those in PostgreSQL, go by whether their title or name matches.
    """
    if len(keys) > MOST_WEIGHED or not is_sqlite(connection):
        in_title = set(fetch_keys(connection, _matching(connection, query, in_heading=True)))
        return [key for key in keys if key in in_title] + [k for k in keys if k not in in_title]
    weight = sa.func.bm25(search.c.search, TITLE_WEIGHT, NAME_WEIGHT, 1)
    # The sum keeps SQLite from running the search anew for each key.
    wanted = _matching(connection, query).where(among(search.c.rowid + 0, keys))
    return fetch_keys(connection, wanted.order_by(weight, search.c.rowid.desc())) if keys else []


def merge_some(connection: sa.Connection, *, start: bool = False) -> bool:
    """Does one step of rewriting the index, which drops deleted words. Says if more is to do."""
    if not is_sqlite(connection):
        return False
    changes = sa.select(sa.func.total_changes())
    before = connection.scalars(changes).one()
    command = "INSERT INTO search (search, rank) VALUES ('merge', ?)"
    connection.exec_driver_sql(command, (-PAGES_A_STEP if start else PAGES_A_STEP,))
    return bool(connection.scalars(changes).one() - before > 1)
