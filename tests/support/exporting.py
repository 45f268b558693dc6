"""Exports a home, and reads the result back into another."""

import csv
import io
import json

import pymarc

from tagger.domain.accounts import OPERATOR
from tagger.services.documents.lookup import find_document
from tagger.services.exports.exports import FORMATS, start_export
from tagger.services.home import Home
from tagger.services.library.automatic_tags import accept_proposals
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tagger.settings import Settings
from tests.support.proposals import propose, ticked
from tests.support.records import add_files
from tests.support.samples import ENCODER, TAXONOMY


def new_home(folder, taxonomy=TAXONOMY, name="subjects"):
    home = Home(Settings(folder, encoder=ENCODER))
    import_taxonomy(home, OPERATOR, f"{name}.tsv", taxonomy)
    return home


def export(home, name, documents=None, taxonomy=None, **options):
    """The file, and its notes as one text."""
    started = start_export(home, find_taxonomy(home, taxonomy), name, documents, **options)
    return b"".join(started.chunks), "\n".join(started.notes.lines())


def add_export(home, name, content):
    report = add_files(home, {FORMATS[name].file_name: content})
    assert report.failures == []
    return report


def labels(home):
    lines = export(home, "jsonl")[0].decode().splitlines()
    return {row["id"]: row["labels"] for row in map(json.loads, lines)}


def accept_unread(home, id_, concept):
    propose(home, entry := find_taxonomy(home), id_, [ticked(concept)])
    accept_proposals(home, OPERATOR, entry, [find_document(home, id_).pk])


def marc_records(home, name="marc", **options):
    file = io.BytesIO(export(home, name, **options)[0])
    return list(pymarc.MARCReader(file) if name == "marc" else pymarc.parse_xml_to_array(file))


def lines(record, *tags):
    return [str(field)[1:] for field in record.get_fields(*tags)]


def csv_rows(content, **dialect):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))
