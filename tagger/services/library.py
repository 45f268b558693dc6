"""Looks at the stored documents."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagger.domain.accounts import User
from tagger.domain.documents import ReadState, Text
from tagger.errors import NotFoundError
from tagger.services.home import Home
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import documents, facets, proposals, reviews, shelves
from tagger.storage.documents import Document as Document
from tagger.storage.shelves import Counts as Counts
from tagger.storage.shelves import Shelf as Shelf

LOADED_AT_ONCE = 256


@dataclass(frozen=True)
class Listed:
    document: Document
    reviewed: bool
    tags: list[str]  # the labels of the review, or else of the proposal


def count_documents(home: Home, entry: TaxonomyEntry | None) -> Counts:
    with home.database.read() as connection:
        return shelves.counts(connection, entry.pk if entry else None)


def list_documents(
    home: Home, entry: TaxonomyEntry, shelf: Shelf, search: str, rows: range
) -> tuple[list[Listed], int]:
    """Some rows of a shelf, and how many it has in all."""
    taxonomy, listed = load_taxonomy(home, entry), []
    with home.database.read() as connection:
        page, total = shelves.page(connection, entry.pk, shelf, search, rows)
        reviewed = reviews.by_pk(connection, [tagging.review_pk for tagging in page])
        for tagging in page:
            ids: Sequence[str] = ()
            if review := reviewed.get(tagging.review_pk):
                ids = review.labels
            elif proposal := proposals.find(connection, tagging.proposal_pk):
                ids = taxonomy.most_specific(s.id for s in proposal.suggestions if s.selected)
            listed.append(Listed(tagging.document, bool(review), list(map(taxonomy.label, ids))))
    return listed, total


def list_facets(home: Home) -> facets.Facets:
    with home.database.read() as connection:
        return facets.find(connection)


def find_document(home: Home, id_: str) -> Document:
    with home.database.read() as connection:
        if document := documents.find(connection, id_):
            return document
    raise NotFoundError(f"There is no document with the id {id_}.")


def document_text(home: Home, document: Document) -> Text:
    with home.database.read() as connection:
        return documents.text(connection, document)


def original_path(home: Home, document: Document) -> Path:
    if document.original is None:
        raise NotFoundError("This document came as a record, so it has no file.")
    return home.originals.path(document.original)


def failed_documents(home: Home, limit: int) -> list[Document]:
    with home.database.read() as connection:
        return documents.in_state(connection, ReadState.FAILED, limit)


def discard_unreviewed(home: Home, actor: User, ids: Sequence[str]) -> int:
    """Deletes those of the files that no review in any taxonomy speaks of, and counts them."""
    actor.require_admin()
    with home.database.write() as connection:
        unneeded = documents.remove_unreviewed(connection, ids)
    # Under the write lock, in case one of the files is being uploaded again right now.
    with home.database.write() as connection:
        for id_, hash_ in unneeded.items():
            if not documents.find(connection, id_):
                home.originals.remove(hash_)
    return len(unneeded)


def current_review_pks(
    home: Home, entry: TaxonomyEntry, states: Collection[ReadState] = (ReadState.READ,)
) -> list[int]:
    """By default, those that a model can learn from."""
    with home.database.read() as connection:
        return reviews.current_pks(connection, entry.pk, states)


def reviewed_documents(home: Home, pks: Sequence[int]) -> Iterator[list[reviews.Reviewed]]:
    """Yields batches, and holds no transaction while the caller works on one."""
    for start in range(0, len(pks), LOADED_AT_ONCE):
        with home.database.read() as connection:
            batch = reviews.with_documents(connection, pks[start : start + LOADED_AT_ONCE])
        yield batch
