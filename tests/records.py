"""Adds records to a home that has one taxonomy."""

from tagger.domain.accounts import OPERATOR
from tagger.services import ingest
from tagger.services.taxonomies import find_taxonomy
from tests.samples import json_lines


def add_rows(home, rows):
    report = ingest.Report()
    ingest.add_records(home, OPERATOR, find_taxonomy(home), "r.jsonl", json_lines(rows), report)
    return report
