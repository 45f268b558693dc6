"""Streams documents and their tags in the export formats."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from tagger.domain.documents import KEPT, ReadState, Record, Text
from tagger.domain.library import Shelf
from tagger.formats import label_studio
from tagger.formats.records import record_line
from tagger.services.home import Home
from tagger.services.library import LOADED_AT_ONCE
from tagger.services.standing import Origin, standings
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import browsing, documents, proposals


@dataclass(frozen=True)
class Format:
    title: str
    file_name: str
    media_type: str
    writer: Callable[[Home, TaxonomyEntry, Sequence[int]], Iterator[str]]

    def write(
        self, home: Home, entry: TaxonomyEntry, keys: Sequence[int] | None = None
    ) -> Iterator[str]:
        """The documents with these keys, by default the reviewed ones. Never those in the bin."""
        return self.writer(home, entry, tagged_keys(home, entry) if keys is None else keys)


@dataclass(frozen=True)
class _Exported:
    name: str
    record: Record  # it has labels only if it was reviewed
    automatic: tuple[str, ...] | None
    proposal_pk: int | None


def tagged_keys(home: Home, entry: TaxonomyEntry, *, automatic: bool = False) -> list[int]:
    """Of the reviewed documents and, if asked, of those with automatic tags."""
    shelves = [Shelf.REVIEWED, Shelf.AUTOMATIC] if automatic else [Shelf.REVIEWED]
    with home.database.read() as connection:
        return browsing.tagged(connection, entry.pk, shelves)


def _batches(
    home: Home, entry: TaxonomyEntry, keys: Sequence[int], states: Collection[ReadState] = KEPT
) -> Iterator[list[_Exported]]:
    """Holds no transaction while the caller works on a batch."""
    taxonomy = load_taxonomy(home, entry)
    for start in range(0, len(keys), LOADED_AT_ONCE):
        batch = []
        with home.database.read() as connection:
            found = browsing.taggings_of(connection, entry.pk, keys[start : start + LOADED_AT_ONCE])
            found = [tagging for tagging in found if tagging.document.state in states]
            for tagging, each in zip(found, standings(connection, taxonomy, found), strict=True):
                document, tags = tagging.document, {each.origin: each.tags}
                text = documents.text(connection, document)
                record = Record(document.id, text, document.language, tags.get(Origin.REVIEWED))
                automatic = tags.get(Origin.AUTOMATIC)
                batch.append(_Exported(document.name, record, automatic, each.proposal_pk))
        yield batch


def label_studio_tasks(
    home: Home, entry: TaxonomyEntry, keys: Sequence[int], states: Collection[ReadState] = KEPT
) -> Iterator[label_studio.Json]:
    taxonomy = load_taxonomy(home, entry)
    for batch in _batches(home, entry, keys, states):
        with home.database.read() as connection:
            pks = [each.proposal_pk for each in batch]
            answered = [proposals.find(connection, pk) if pk else None for pk in pks]
        for each, proposal in zip(batch, answered, strict=True):
            title = each.record.text.title or each.name
            yield label_studio.task(
                taxonomy,
                replace(each.record, text=Text(title, each.record.text.body or title)),
                proposal.suggestions if proposal else (),
                proposal.model_version if proposal else None,
                each.automatic,
            )


def _tasks(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> Iterator[str]:
    yield "["
    for number, task in enumerate(label_studio_tasks(home, entry, keys)):
        yield (",\n" if number else "\n") + json.dumps(task, ensure_ascii=False)
    yield "\n]\n"


def _config(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> Iterator[str]:
    yield label_studio.labelling_config(load_taxonomy(home, entry))


def _records(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> Iterator[str]:
    for batch in _batches(home, entry, keys):
        yield "".join(record_line(each.record, each.automatic) for each in batch)


FORMATS = {
    "label-studio": Format("Label Studio tasks", "tasks.json", "application/json", _tasks),
    "label-studio-config": Format("Labelling config", "config.xml", "application/xml", _config),
    "jsonl": Format("JSON Lines records", "records.jsonl", "application/x-ndjson", _records),
}
