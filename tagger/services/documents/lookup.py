"""Looks at the stored documents."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tagger.domain.accounts import User
from tagger.domain.documents import ReadState, Text
from tagger.errors import NotFoundError
from tagger.extraction.language import normal_code
from tagger.services.documents.bin import remove_unused_files
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.storage.documents import documents
from tagger.storage.documents.documents import Document as Document
from tagger.storage.library import facets, status_counts
from tagger.storage.library.status_counts import Counts as Counts
from tagger.storage.review import reviews

LOADED_AT_ONCE = 256


def count_documents(home: Home, entry: TaxonomyEntry | None) -> Counts:
    with home.database.read() as connection:
        return status_counts.counts(connection, entry.pk if entry else None)


def list_facets(home: Home) -> facets.Facets:
    with home.database.read() as connection:
        return facets.find(connection)


def stored_language(home: Home, typed: str) -> str:
    """Records of releases up to 0.4 kept codes such as "en-gb" and "eng"."""
    code = typed.lower().replace("_", "-")
    with home.database.read() as connection:
        return code if facets.has_language(connection, code) else normal_code(code) or code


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
    remove_unused_files(home, set(unneeded.values()))
    return len(unneeded)


def current_review_pks(home: Home, entry: TaxonomyEntry) -> list[int]:
    """Those that a model can learn from."""
    with home.database.read() as connection:
        return reviews.current_pks(connection, entry.pk)


def reviewed_documents(home: Home, pks: Sequence[int]) -> Iterator[list[reviews.Reviewed]]:
    """Yields batches, and holds no transaction while the caller works on one."""
    for start in range(0, len(pks), LOADED_AT_ONCE):
        with home.database.read() as connection:
            batch = reviews.with_documents(connection, pks[start : start + LOADED_AT_ONCE])
        yield batch
