"""What each revision makes of a home that an earlier release wrote."""

import json
import shutil
import sqlite3
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tagger.domain.accounts import OPERATOR, UserKind
from tagger.domain.jobs import JobKind, JobState
from tagger.services.documents.lookup import find_document
from tagger.services.home import Home
from tagger.services.intake import extract, ocr
from tagger.services.jobs import job_list
from tagger.services.review.reviews import view_document
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.settings import Settings
from tagger.storage import label_studio
from tagger.storage.schema import search
from tagger.storage.schema.base import metadata
from tagger.storage.taxonomy import concept_edits
from tests.support.servers import ROOT


@pytest.fixture
def released(tmp_path):
    """Unpacks a home, and runs statements on it before it is opened."""

    def unpack(name, *statements):
        shutil.unpack_archive(ROOT / "tests" / "released" / f"{name}.zip", tmp_path)
        settings = Settings(tmp_path / "home")
        with closing(sqlite3.connect(settings.database_file)) as old, old:
            for statement in statements:
                old.execute(statement)
        return settings

    return unpack


@pytest.mark.databases
def test_the_sentences_of_0_6_0_become_columns(released, database_kind, request, tmp_path):
    settings = released("0.6.0")
    if database_kind == "postgresql":
        address = request.getfixturevalue("cluster").new_database()
        with psycopg.connect(address) as connection:
            connection.execute((tmp_path / "postgresql.sql").read_bytes())
        settings.address_file.write_text(address)
    entry = find_taxonomy(home := Home(settings))
    problems = json.loads((tmp_path / "expected.json").read_text())["problems"]
    assert {id_: find_document(home, id_).problem for id_ in problems} == problems
    assert [each.name for each in ocr.held_scans(home, 9)] == ["held.png"]
    (long,) = ocr.long_scans(home, 9)
    assert (long.name, long.ocr_done, long.ocr_pages) == ("long.tif", 0, 3)
    assert extract.unread_ids(home, 9) == []
    assert view_document(home, entry, "blind").blind
    jobs = job_list.list_jobs(home, OPERATOR, list(JobState), range(9))
    assert [(job.requester_kind, job.fine_tuning) for job in jobs] == [
        (UserKind.COMMAND, False),
        (UserKind.SCHEDULE, False),
        (UserKind.ACCOUNT, True),
    ]
    assert job_list.add_job(home, OPERATOR, JobKind.TRAIN, None, {}).pk == 4
    with home.database.read() as connection:
        assert concept_edits.moved_concepts(connection, entry.pk) == {"ferns", "dance"}
        context = MigrationContext.configure(connection, opts={"include_name": search.is_declared})
        assert compare_metadata(context, metadata) == []


def test_the_number_of_a_deleted_job_is_not_used_again(released):
    home = Home(released("0.6.0", "DELETE FROM jobs WHERE pk > 1"))
    assert job_list.add_job(home, OPERATOR, JobKind.TRAIN, None, {}).pk == 4


def test_scans_that_were_refused_before_there_was_ocr_are_read(released):
    said = "The PDF has no text layer. Run it through an OCR program, and add the result."
    refusal = f"UPDATE documents SET state = 'failed', problem = '{said}' WHERE id = 'waiting'"
    assert ocr.release_held_scans(Home(released("format-4", refusal))) == 1


def test_a_label_studio_project_is_still_known(released):
    project = json.dumps({"id": 7, "created": "2026-12-01", "revision": 1})
    saved = f"INSERT INTO options VALUES ('label_studio_project 1 http://localhost', '{project}')"
    with Home(released("format-4", saved)).database.read() as connection:
        assert [(link.id, link.created) for link in label_studio.links(connection, 1)] == [
            (7, "2026-12-01")
        ]
