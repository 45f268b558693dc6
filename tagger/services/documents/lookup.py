"""Finds a stored document, its text and its file."""

from pathlib import Path

from tagger.domain.documents import Text
from tagger.errors import NotFoundError
from tagger.services.home import Home
from tagger.storage.documents import documents
from tagger.storage.documents.documents import Document as Document
from tagger.storage.library.status_counts import StatusCounts as StatusCounts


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
        return documents.failed(connection, limit)
