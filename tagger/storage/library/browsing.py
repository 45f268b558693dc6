"""Finds the documents of one view of the Library."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from tagger.domain.library import LibraryOrder, LibraryView, Shelf
from tagger.domain.search import Query
from tagger.storage.documents import search
from tagger.storage.library import status_counts
from tagger.storage.schema.documents import documents, texts
from tagger.storage.schema.search import title_keys
from tagger.storage.schema.taggings import taggings
from tagger.storage.sql.key_lists import among, fetch_keys
from tagger.storage.tagging import tag_index
from tagger.storage.tagging.taggings import IN_TAXONOMY, SELECT, Tagging, fetch

_REVIEWED = taggings.c.review_pk.is_not(None)


@dataclass
class ViewQuery:
    """The queries that list and count the documents of one view."""

    connection: sa.Connection
    taxonomy_pk: int
    view: LibraryView
    branch: Collection[str]  # the view's concept and those below it

    @cached_property
    def _matches(self) -> list[int] | None:
        typed = self.view.search
        return search.matches(self.connection, Query.of(typed)) if typed.strip() else None

    @cached_property
    def _searched(self) -> sa.Select[Any]:
        """The documents, narrowed by all but the status and the branch, which the counts vary."""
        view, query = self.view, sa.select(documents.c.pk).select_from(documents.join(taggings))
        query = query.where(taggings.c.taxonomy_pk == self.taxonomy_pk)
        if self._matches is not None:
            query = query.where(among(documents.c.pk, self._matches))
        if view.batch is not None:
            query = query.where(documents.c.batch_pk == view.batch)
        if view.language is not None:
            query = query.where(documents.c.language == view.language)
        return query

    @property
    def _tags_count(self) -> status_counts.Condition:
        # Finding a document under a branch would tell its blind reviewer the answer.
        shown = sa.true() if self.view.proposed else taggings.c.automatic_pk.is_not(None)
        return _REVIEWED | (shown & ~taggings.c.sampled)

    @property
    def _in_branch(self) -> sa.Select[Any]:
        if self.view.branch is None:
            return self._searched
        return self._searched.where(
            tag_index.under(self.taxonomy_pk, self.branch), self._tags_count
        )

    @property
    def _in_view(self) -> sa.Select[Any]:
        return self._in_branch.where(status_counts.on_shelf(self.view.status))

    def keys(self) -> list[int]:
        """Lists the keys of all the documents in the view, in its order."""
        view = self.view
        if view.order is LibraryOrder.TITLE:
            query = self._in_view.join(title_keys).order_by(title_keys.c.key, documents.c.pk)
            return fetch_keys(self.connection, query)
        keys = sorted(self._unordered(), reverse=view.order is not LibraryOrder.OLDEST)
        if view.order is LibraryOrder.BEST and self._matches:
            return search.best_first(self.connection, Query.of(view.search), keys)
        return keys

    def keys_after(self, cursor: int | None, most: int) -> list[int]:
        """Lists the keys after the cursor: oldest first if the view says so, else newest first."""
        key, query = taggings.c.document_pk, self._in_view
        rising = self.view.order is LibraryOrder.OLDEST
        if cursor:
            query = query.where(key > cursor if rising else key < cursor)
        query = query.order_by(key if rising else key.desc()).limit(most)
        return list(self.connection.scalars(query))

    def _unordered(self) -> list[int]:
        view = self.view
        filters = view.status, view.branch, view.batch, view.language
        if filters != (Shelf.ALL, None, None, None) or not self._matches:
            return fetch_keys(self.connection, self._in_view)
        # The usual search, for which looking up every match would double the time.
        binned = sa.select(documents.c.pk).where(status_counts.on_shelf(Shelf.BIN))
        barred = set(fetch_keys(self.connection, binned))
        return [key for key in self._matches if key not in barred]

    def by_status(self) -> dict[Shelf, int]:
        """Counts the view's documents on each shelf, whatever status the view asks for."""
        counts = (sa.func.count().filter(status_counts.on_shelf(shelf)) for shelf in Shelf)
        row = self.connection.execute(self._in_branch.with_only_columns(*counts)).one()
        return dict(zip(Shelf, row, strict=True))

    def counted_in_tree(self) -> list[int]:
        """Lists the keys of the documents that the tree's counts cover, whatever the branch."""
        counted = self._searched.where(status_counts.on_shelf(self.view.status), self._tags_count)
        return fetch_keys(self.connection, counted)


def taggings_of(connection: sa.Connection, taxonomy_pk: int, keys: Sequence[int]) -> list[Tagging]:
    """Loads the documents' taggings in the order of the keys. Erased documents are passed over."""
    query = SELECT.where(IN_TAXONOMY, documents.c.pk.in_(keys))
    found = {each.document.pk: each for each in fetch(connection, query, taxonomy=taxonomy_pk)}
    return [found[key] for key in keys if key in found]


def opening(connection: sa.Connection, key: int, characters: int) -> tuple[str, datetime]:
    """Returns the start of a document's text, and when the document was added."""
    query = sa.select(sa.func.substr(texts.c.body, 1, characters), documents.c.created)
    query = query.select_from(documents.outerjoin(texts)).where(documents.c.pk == key)
    body, created = connection.execute(query).one()
    return body or "", created


def reviewed_after(
    connection: sa.Connection, taxonomy_pk: int, review_pk: int, most: int
) -> list[Tagging]:
    """Lists the taggings whose review that counts came after this one, oldest review first."""
    query = SELECT.where(
        IN_TAXONOMY, taggings.c.review_pk > review_pk, status_counts.on_shelf(Shelf.ALL)
    )
    query = query.order_by(taggings.c.review_pk).limit(most)
    return fetch(connection, query, taxonomy=taxonomy_pk)


def tagged(connection: sa.Connection, taxonomy_pk: int, wanted: Collection[Shelf]) -> list[int]:
    """Lists the keys of the documents on the shelves, in the order in which they got their tags."""
    query = sa.select(documents.c.pk).join(taggings)
    query = query.where(
        taggings.c.taxonomy_pk == taxonomy_pk, sa.or_(*map(status_counts.on_shelf, wanted))
    )
    tags = sa.func.coalesce(taggings.c.review_pk, taggings.c.automatic_pk)
    return fetch_keys(connection, query.order_by(tags))
