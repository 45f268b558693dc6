"""Writes texts with their labels: Tagger's own records, and Annif's corpora and vocabulary."""

import sys
from collections.abc import Iterator

from tagger.domain.documents import Record
from tagger.formats.exports.contents import ExportContents
from tagger.formats.exports.json_lines import json_line, record_line


def write_records(contents: ExportContents) -> Iterator[bytes]:
    for item in contents.items():
        contents.notes.written += 1
        yield record_line(item.record, item.tags if item.is_automatic else None).encode()


def write_annif_tsv(contents: ExportContents) -> Iterator[bytes]:
    for record, tags in _examples(contents):
        text = _one_line(record.text.opening(sys.maxsize))
        yield f"{text}\t{' '.join(f'<{contents.uri(tag)}>' for tag in tags)}\n".encode()


def write_annif_json(contents: ExportContents) -> Iterator[bytes]:
    for record, tags in _examples(contents):
        fields = {
            "document_id": record.id,
            "text": record.text.body,
            "metadata": {"title": record.text.title, "language": record.language},
            "subjects": [{"uri": contents.uri(tag), "label": contents.label(tag)} for tag in tags],
        }
        yield json_line(fields).encode()


def write_annif_vocabulary(contents: ExportContents) -> Iterator[bytes]:
    """Writes the taxonomy as TSV, since Annif finds no labels in SKOS that names no language."""
    for id_, concept in contents.taxonomy.concepts.items():
        cells = [f"<{contents.uri(id_)}>", contents.label(id_), concept.notation]
        yield ("\t".join(map(_one_line, filter(None, cells))) + "\n").encode()


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _examples(contents: ExportContents) -> Iterator[tuple[Record, list[str]]]:
    for item in contents.items():
        id_ = item.record.id
        if item.is_automatic:
            contents.notes.add("Left out, as automatic tags never teach or evaluate a model.", id_)
        elif item.record.text.is_empty:
            contents.notes.add("Left out, as they have no text.", id_)
        elif not (tags := contents.live_tags(item)):
            contents.notes.add("Left out, as they have no reviewed tags.", id_)
        else:
            contents.notes.written += 1
            yield item.record, tags
