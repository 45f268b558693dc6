"""Writes texts with their labels: Tagger's own records, and Annif's corpora and vocabulary."""

import sys
from collections.abc import Iterator

from tagger.domain.documents import Record
from tagger.formats.exports.contents import Job
from tagger.formats.exports.json_lines import json_line, record_line


def write_records(job: Job) -> Iterator[bytes]:
    for item in job.items():
        job.notes.written += 1
        yield record_line(item.record, item.tags if item.is_automatic else None).encode()


def write_annif_tsv(job: Job) -> Iterator[bytes]:
    for record, tags in _examples(job):
        text = _one_line(record.text.opening(sys.maxsize))
        yield f"{text}\t{' '.join(f'<{job.uri(tag)}>' for tag in tags)}\n".encode()


def write_annif_json(job: Job) -> Iterator[bytes]:
    for record, tags in _examples(job):
        fields = {
            "document_id": record.id,
            "text": record.text.body,
            "metadata": {"title": record.text.title, "language": record.language},
            "subjects": [{"uri": job.uri(tag), "label": job.label(tag)} for tag in tags],
        }
        yield json_line(fields).encode()


def write_annif_vocabulary(job: Job) -> Iterator[bytes]:
    """Annif finds no labels in SKOS that names no language."""
    for id_, concept in job.taxonomy.concepts.items():
        cells = [f"<{job.uri(id_)}>", job.label(id_), concept.notation]
        yield ("\t".join(map(_one_line, filter(None, cells))) + "\n").encode()


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _examples(job: Job) -> Iterator[tuple[Record, list[str]]]:
    for item in job.items():
        id_ = item.record.id
        if item.is_automatic:
            job.notes.add("Left out, as automatic tags never teach or evaluate a model.", id_)
        elif item.record.text.is_empty:
            job.notes.add("Left out, as they have no text.", id_)
        elif not (tags := job.live_tags(item)):
            job.notes.add("Left out, as they have no reviewed tags.", id_)
        else:
            job.notes.written += 1
            yield item.record, tags
