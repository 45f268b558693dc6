"""Reads the stored files."""

from tagger.domain.copies import sketch
from tagger.domain.documents import Extraction, ReadState
from tagger.domain.progress import Progress, silent
from tagger.errors import InputError
from tagger.extraction.language import detect_language
from tagger.extraction.parser import Parser
from tagger.services.home import Home
from tagger.storage import documents


def unread_ids(home: Home, limit: int) -> list[str]:
    with home.database.read() as connection:
        return [each.id for each in documents.in_state(connection, ReadState.WAITING, limit)]


def read_document(
    home: Home, parser: Parser, id_: str, progress: Progress = silent
) -> documents.Document | None:
    """Stores the file's text, or why it has none. Safe to repeat, also from two processes."""
    with home.database.read() as connection:
        document = documents.find(connection, id_)
    if document is None or document.original is None or document.state is not ReadState.WAITING:
        return document
    result: Extraction | InputError
    try:
        result = parser.extract(home.originals.path(document.original), progress=progress)
    except InputError as error:
        result = error
    # A book takes a second to sketch, which is too long to hold the write lock.
    sketched = sketch(result.text) if isinstance(result, Extraction) else None
    language = detect_language(result.text) if isinstance(result, Extraction) else ""
    with home.database.write() as connection:
        if documents.find(connection, id_) == document:
            if isinstance(result, Extraction):
                documents.set_text(connection, document.pk, result, sketched)
                documents.set_language(connection, document.pk, language)
            else:
                documents.set_state(connection, document.pk, ReadState.FAILED, str(result))
        return documents.find(connection, id_)
