"""Streams the reviewed labels in the export formats."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from tagger.domain.documents import KEPT, ReadState, Record, Text
from tagger.formats import label_studio
from tagger.formats.records import record_line
from tagger.services.home import Home
from tagger.services.library import current_review_pks, reviewed_documents
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import proposals
from tagger.storage.reviews import Reviewed


@dataclass(frozen=True)
class Format:
    title: str
    file_name: str
    media_type: str
    write: Callable[[Home, TaxonomyEntry], Iterator[str]]


def _record(reviewed: Reviewed) -> Record:
    document = reviewed.document
    return Record(document.id, reviewed.text, document.language, reviewed.review.labels)


def label_studio_tasks(
    home: Home, entry: TaxonomyEntry, states: Collection[ReadState] = KEPT
) -> Iterator[label_studio.Json]:
    taxonomy = load_taxonomy(home, entry)
    for batch in reviewed_documents(home, current_review_pks(home, entry, states)):
        with home.database.read() as connection:
            pks = [each.review.proposal_pk for each in batch]
            answered = [proposals.find(connection, pk) if pk else None for pk in pks]
        for each, proposal in zip(batch, answered, strict=True):
            title = each.text.title or each.document.name
            yield label_studio.task(
                taxonomy,
                replace(_record(each), text=Text(title, each.text.body or title)),
                proposal.suggestions if proposal else (),
                proposal.model_version if proposal else None,
            )


def _tasks(home: Home, entry: TaxonomyEntry) -> Iterator[str]:
    yield "["
    for number, task in enumerate(label_studio_tasks(home, entry)):
        yield (",\n" if number else "\n") + json.dumps(task, ensure_ascii=False)
    yield "\n]\n"


def _config(home: Home, entry: TaxonomyEntry) -> Iterator[str]:
    yield label_studio.labelling_config(load_taxonomy(home, entry))


def _records(home: Home, entry: TaxonomyEntry) -> Iterator[str]:
    for batch in reviewed_documents(home, current_review_pks(home, entry, KEPT)):
        yield "".join(record_line(_record(each)) for each in batch)


FORMATS = {
    "label-studio": Format("Label Studio tasks", "tasks.json", "application/json", _tasks),
    "label-studio-config": Format("Labelling config", "config.xml", "application/xml", _config),
    "jsonl": Format("JSON Lines records", "records.jsonl", "application/x-ndjson", _records),
}
