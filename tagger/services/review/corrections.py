"""Lets a reviewer correct the title and the text that were read."""

import unicodedata

from tagger.domain.accounts import User
from tagger.domain.copies import sketch
from tagger.domain.documents import Extraction, ReadState, Text, storable
from tagger.errors import ConflictError, InputError, TooLargeError
from tagger.extraction.language import detect_language
from tagger.services.documents.bin import rescore_in_all_taxonomies
from tagger.services.documents.lookup import document_text, find_document
from tagger.services.home import Home
from tagger.storage.documents import corrections, documents
from tagger.storage.tagging import taggings
from tagger.storage.taxonomy import taxonomies

SHOWN_CHARACTERS = 200_000
MAX_TITLE_CHARACTERS = 2000


def correct_text(
    home: Home, actor: User, id_: str, edition: int, title: str | None, opening: str | None
) -> None:
    """Replaces a document's title, the opening of its text, or both. None leaves a part alone.

    `opening` replaces the part of the text that the desk shows. `edition` is the one that the
    reviewer saw, and another is a conflict.
    """
    document = find_document(home, id_)
    if document.state is ReadState.WAITING:
        raise ConflictError("The file is still being read. Try again in a moment.")
    if document.state is ReadState.BINNED:
        raise ConflictError("The document is in the bin. Restore it first.")
    if len(title or "") > MAX_TITLE_CHARACTERS:
        raise TooLargeError(f"A title has at most {MAX_TITLE_CHARACTERS:,} characters.")
    old = document_text(home, document)
    new = Text(
        old.title if title is None else " ".join(_composed(title).split()),
        old.body if opening is None else _composed(opening) + old.body[SHOWN_CHARACTERS:],
    )
    if new.is_empty:
        raise InputError("A document needs a title or a text.")
    if new == old:
        return
    # Too slow for the write lock.
    sketched, language = sketch(new), document.language or detect_language(new)
    with home.database.write() as connection:
        if document.edition != edition or documents.find(connection, id_) != document:
            raise ConflictError("Someone else changed this document first.")
        rescore_in_all_taxonomies(
            connection, [document.pk]
        )  # its near copies before, and below after
        corrections.record(connection, document.pk, actor.name, old, new)
        if document.state is ReadState.FAILED:
            documents.set_text(connection, document.pk, Extraction(new), sketched)
        else:
            corrections.replace_text(connection, document.pk, new, sketched)
        documents.set_language(connection, document.pk, language)
        rescore_in_all_taxonomies(connection, [document.pk])
        for entry in taxonomies.entries(connection):
            tagging = taggings.find(connection, entry.pk, id_)
            if tagging and tagging.is_automatic and new.body != old.body:
                taggings.withdraw_automatic(connection, tagging)
            taggings.mark_urgent(connection, entry.pk, [document.pk])


def _composed(typed: str) -> str:
    return unicodedata.normalize("NFC", storable(typed))
