"""Stores the files of documents."""

from tagger.domain.accounts import User
from tagger.domain.documents import Batch, ReadState, shown_name
from tagger.domain.intake import Stored
from tagger.errors import InputError
from tagger.formats.catalogues.detection import catalogue_format
from tagger.services.documents.bin import take_out
from tagger.services.home import Home
from tagger.services.intake.unpack import is_container
from tagger.storage.documents import documents
from tagger.storage.documents.originals import content_hash
from tagger.storage.sql.database import Connection

ID_LENGTH = 20  # of a file's content hash


def file_id(content: bytes) -> str:
    return content_hash(content)[:ID_LENGTH]


def add_file(
    home: Home, actor: User, name: str, content: bytes, batch: Batch | None = None
) -> Stored:
    """Stores a file as exactly one document, and refuses an archive or a catalogue."""
    if (is_archive := is_container(content)) or catalogue_format(name, content):
        held = "several files" if is_archive else "records"
        raise InputError(f"It holds {held}, not a document. Send it to /api/uploads.")
    return add_document(home, actor, name, content, batch)


def add_document(
    home: Home, actor: User, name: str, content: bytes, batch: Batch | None = None
) -> Stored:
    """Stores a document's file, which is on disk once this returns.

    Adding a file that failed tries it again.
    """
    if not content:
        raise InputError("It is empty.")
    id_, hash_ = file_id(content), home.originals.put(content)
    shown = shown_name(name.replace("\\", "/").rpartition("/")[2]) or id_
    with home.database.write() as connection:
        known = documents.find(connection, id_)
        if not home.originals.path(hash_).exists():  # discarded while we waited for the lock
            home.originals.put(content)
        if known is None:
            documents.add(connection, id_, shown, actor.name, batch, original=hash_)
            return Stored(id_, True, size=len(content))
        if known.original is None:  # its record came first, from another home's export
            documents.set_original(connection, known.pk, shown, hash_)
        elif known.state is ReadState.FAILED:
            documents.set_state(connection, known.pk, ReadState.WAITING)
        restored = restore_if_binned(connection, known)
        return Stored(id_, known.state is ReadState.FAILED, restored, len(content))


def restore_if_binned(connection: Connection, known: documents.Document) -> bool:
    if binned := known.state is ReadState.BINNED:
        take_out(connection, [known.pk])
    return binned
