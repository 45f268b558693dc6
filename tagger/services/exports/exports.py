"""Streams documents and their tags in the export formats."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tagger.domain.catalogues.subjects import SourceKind
from tagger.domain.exporting import ExportChoice, ExportNotes
from tagger.errors import NotFoundError
from tagger.formats import label_studio
from tagger.formats.exports import corpora, dspace, marc, tables
from tagger.formats.exports.contents import ExportContents
from tagger.services.exports.choices import chosen_keys, preferences_of
from tagger.services.exports.items import export_items
from tagger.services.exports.label_studio_tasks import label_studio_tasks
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies, load_taxonomy

CHUNK_BYTES, CHUNK_PIECES = 2**16, 1000
# No format's reader accepts this, whereas rows or records that simply stop would look complete.
BROKEN_OFF = b'\n"The export failed here, so this file is incomplete.\n'


@dataclass(frozen=True)
class Format:
    title: str
    file_name: str
    media_type: str
    writer: (
        Callable[[ExportContents], Iterator[bytes]] | None
    )  # Label Studio's tasks are loaded otherwise
    source: SourceKind | None = None
    has_documents: bool = True


def _config(contents: ExportContents) -> Iterator[bytes]:
    yield label_studio.labelling_config(contents.taxonomy).encode()


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_JSONL, _TSV, _XML = "application/x-ndjson", "text/tab-separated-values", "application/xml"
_MARC, _DSPACE = SourceKind.MARC, SourceKind.DSPACE
FORMATS = {
    "xlsx": Format("Excel workbook", "tags.xlsx", _XLSX, tables.write_xlsx),
    "csv": Format("CSV table", "tags.csv", "text/csv", tables.write_csv),
    "marc": Format("MARC 21", "records.mrc", "application/marc", marc.write_binary, _MARC),
    "marcxml": Format("MARCXML", "records.xml", "application/marcxml+xml", marc.write_xml, _MARC),
    "dspace": Format("DSpace CSV", "dspace.csv", "text/csv", dspace.write_csv, _DSPACE),
    "dspace-zip": Format(
        "DSpace, in parts", "dspace.zip", "application/zip", dspace.write_parts, _DSPACE
    ),
    "jsonl": Format("JSON Lines records", "records.jsonl", _JSONL, corpora.write_records),
    "annif": Format("Annif corpus", "corpus.tsv", _TSV, corpora.write_annif_tsv),
    "annif-jsonl": Format("Annif JSON Lines", "corpus.jsonl", _JSONL, corpora.write_annif_json),
    "annif-vocabulary": Format(
        "Annif vocabulary", "vocabulary.tsv", _TSV, corpora.write_annif_vocabulary, None, False
    ),
    "label-studio": Format("Label Studio tasks", "tasks.json", "application/json", None),
    "label-studio-config": Format("Labelling config", "config.xml", _XML, _config, None, False),
}


@dataclass(frozen=True)
class Export:
    format: Format
    chunks: Iterator[bytes]
    notes: ExportNotes  # whole once the chunks have been read

    def summary(self) -> str:
        count = self.notes.written
        held = f"{count:,} document{'s' * (count != 1)}"
        return f"Exported {held if self.format.has_documents else 'the taxonomy'}."


def find_format(name: str) -> Format:
    if name not in FORMATS:
        raise NotFoundError(f"There is no format {name}. Choose from: {', '.join(FORMATS)}.")
    return FORMATS[name]


def start_export(
    home: Home,
    entry: TaxonomyEntry,
    name: str,
    documents: ExportChoice | Sequence[int] | None = None,
    *,
    automatic: bool = False,
) -> Export:
    """Starts an export in the named format, which is written as its chunks are read.

    A choice takes tagged documents, by default all. Keys take any, but never from the bin.
    """
    chosen, notes, taxonomy = find_format(name), ExportNotes(), load_taxonomy(home, entry)
    if not isinstance(documents, Sequence):
        documents = chosen_keys(home, entry, documents or ExportChoice(), automatic, notes)
    items = partial(export_items, home, entry, taxonomy, documents, chosen.source, automatic)
    preferences = preferences_of(home, entry)
    others = {each.name for each in list_taxonomies(home) if each.pk != entry.pk}
    contents = ExportContents(
        items, len(documents), taxonomy, entry.name, others, preferences, automatic, notes
    )
    writer = chosen.writer or partial(
        _tasks, label_studio_tasks(home, entry, documents, automatic=automatic)
    )
    return Export(chosen, _chunked(writer(contents)), notes)


def _tasks(tasks: Iterable[dict[str, Any]], contents: ExportContents) -> Iterator[bytes]:
    notes = contents.notes
    yield b"["
    for task in tasks:
        yield (b",\n" if notes.written else b"\n") + json.dumps(task, ensure_ascii=False).encode()
        notes.written += 1
    yield b"\n]\n"


def _chunked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Joins pieces into chunks. Some are empty, which lets a server notice that its client left."""
    held, begun = bytearray(), False
    try:
        for number, piece in enumerate(pieces, 1):
            held += piece
            if len(held) >= CHUNK_BYTES or number % CHUNK_PIECES == 0:
                yield bytes(held)
                held, begun = bytearray(), True
    except Exception:
        if begun:
            yield BROKEN_OFF
        raise
    yield bytes(held)
