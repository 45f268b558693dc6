"""Streams documents and their tags in the export formats."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tagger.formats import label_studio
from tagger.formats.records import record_line
from tagger.services.exported import exported_batches
from tagger.services.exported import tagged_keys as tagged_keys
from tagger.services.home import Home
from tagger.services.label_studio_tasks import label_studio_tasks
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy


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


def _tasks(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> Iterator[str]:
    yield "["
    for number, task in enumerate(label_studio_tasks(home, entry, keys)):
        yield (",\n" if number else "\n") + json.dumps(task, ensure_ascii=False)
    yield "\n]\n"


def _config(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> Iterator[str]:
    yield label_studio.labelling_config(load_taxonomy(home, entry))


def _records(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> Iterator[str]:
    for batch in exported_batches(home, entry, keys):
        yield "".join(record_line(each.record, each.automatic) for each in batch)


FORMATS = {
    "label-studio": Format("Label Studio tasks", "tasks.json", "application/json", _tasks),
    "label-studio-config": Format("Labelling config", "config.xml", "application/xml", _config),
    "jsonl": Format("JSON Lines records", "records.jsonl", "application/x-ndjson", _records),
}
