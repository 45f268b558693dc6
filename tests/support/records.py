"""Adds records to a home that has one taxonomy."""

from tagger.domain.accounts import OPERATOR
from tagger.services.intake.add import Intake
from tagger.services.intake.unpack import File, noting_refusal, unpacked
from tests.support.samples import json_lines


def add_files(home, files, batch=None):
    intake = Intake(home, OPERATOR, batch=batch)
    given = [File(name, lambda content=content: content) for name, content in files.items()]
    for each in unpacked(given, intake.report.failures):
        with noting_refusal(intake.report.failures, each.name):
            intake.add(each)
    return intake.report


def add_rows(home, rows, batch=None):
    return add_files(home, {"r.jsonl": json_lines(rows)}, batch=batch)
