"""Finds the document that a task stands for."""

from tagger.domain.documents import KEPT
from tagger.formats.label_studio.reading import Task
from tagger.formats.label_studio.tasks import checksum, shown_text
from tagger.storage.documents import documents
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import taggings
from tagger.storage.tagging.taggings import Tagging


def tagging_of(connection: Connection, taxonomy_pk: int, task: Task) -> Tagging | None:
    """Finds the tagging of a task's document. None if that is in the bin, or not here."""
    tagging = taggings.find(connection, taxonomy_pk, task.doc_id)
    if tagging is None or (document := tagging.document).state not in KEPT:
        return None
    if document.original or task.record.get("pk") in (None, document.pk):
        return tagging
    # An erased record's id can be given to another text. A file's id is its content's hash.
    editions = documents.editions(connection, document)
    texts = (checksum(shown_text(each.body or each.title)) for each in editions)
    return tagging if task.record["sent"]["text"] in texts else None
