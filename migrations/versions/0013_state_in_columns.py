"""What was read out of sentences gets columns, and jobs can be of any kind.

The sentences here are those of the releases up to 0.6.0. They must never be reworded.
"""

import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

HELD = " It is held, and is read again when the OCR languages change."
REFUSED_BEFORE_OCR = "Run it through an OCR program, and add the result."
LONG_SCAN = re.compile(r"OCR has read (\d+) of (\d+) pages\.")
INTEGER = sa.Integer().with_variant(sa.BigInteger(), "postgresql")
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _add(table: str, column: str, kind: Any, default: Any) -> None:
    op.add_column(table, sa.Column(column, kind, nullable=False, server_default=default))


def _scans() -> None:
    op.execute("ALTER TABLE documents RENAME COLUMN problem TO remark")
    _add("documents", "held", sa.Boolean(), sa.false())
    _add("documents", "ocr_pages", INTEGER, "0")
    _add("documents", "ocr_done", INTEGER, "0")
    columns = "pk", "remark", "held", "ocr_pages", "ocr_done"
    documents, connection = sa.table("documents", *map(sa.column, columns)), op.get_bind()
    remarked = sa.select(documents.c.pk, documents.c.remark).where(documents.c.remark != "")
    for pk, remark in connection.execute(remarked).all():
        own = documents.update().where(documents.c.pk == pk)
        if remark.endswith((HELD, REFUSED_BEFORE_OCR)):
            connection.execute(own.values(remark=remark.removesuffix(HELD), held=True))
        elif pages := LONG_SCAN.fullmatch(remark.replace(",", "")):
            connection.execute(
                own.values(remark="", ocr_done=int(pages[1]), ocr_pages=int(pages[2]))
            )


def _moved_concepts() -> None:
    _add("concept_edits", "moved", sa.Boolean(), sa.false())
    edits = sa.table("concept_edits", sa.column("summary"), sa.column("moved"))
    was_moved = edits.c.summary.like("%Now %; it was %") | edits.c.summary.like("%Reinstated %")
    op.execute(edits.update().where(was_moved).values(moved=sa.true()))


def _jobs() -> None:
    # SQLite copies the table, and would forget the keys of the jobs that were deleted last.
    connection, counter = op.get_bind(), "FROM sqlite_sequence WHERE name = 'jobs'"
    is_sqlite = connection.dialect.name == "sqlite"
    last_key = is_sqlite and connection.scalar(sa.text(f"SELECT seq {counter}"))
    with op.batch_alter_table("jobs", table_kwargs={"sqlite_autoincrement": True}) as jobs:
        jobs.alter_column("taxonomy_pk", existing_type=INTEGER, nullable=True)
    if last_key:
        op.execute(f"DELETE {counter}")
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('jobs', {last_key:d})")
    _add("jobs", "requester_kind", TEXT, "account")
    _add("jobs", "fine_tuning", sa.Boolean(), sa.false())
    op.add_column("jobs", sa.Column("bookmark", sa.JSON()))
    op.execute("UPDATE jobs SET requester_kind = 'command' WHERE requested_by = '(command line)'")
    op.execute("UPDATE jobs SET requester_kind = 'schedule' WHERE requested_by = '(schedule)'")
    op.execute("UPDATE jobs SET fine_tuning = true WHERE substr(stage, 1, 11) = 'Fine-tuning'")


def _queue() -> None:
    op.drop_index("ix_taggings_lot", "taggings")
    op.execute("ALTER TABLE taggings DROP COLUMN lot")
    op.drop_index("ix_taggings_audit", "taggings")
    op.execute("ALTER TABLE taggings RENAME COLUMN audit TO sampled")
    op.create_index(
        "ix_taggings_sampled",
        "taggings",
        ["taxonomy_pk", "queued", "sampled", "document_pk"],
        sqlite_where=sa.text("sampled = 1"),
        postgresql_where=sa.text("sampled"),
    )


def upgrade() -> None:
    _scans()
    _moved_concepts()
    _jobs()
    _queue()
