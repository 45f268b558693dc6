"""Batches, corrected texts, notes, automatic tags, filings, and muted and merged concepts."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

QUEUED = "(review_pk IS NULL AND (automatic_pk IS NULL OR audit)) OR dispute_pk IS NOT NULL"


def _owner(table: str, column: str, owner: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{owner}.pk", name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False)


def _numbered(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        name,
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("pk", name=op.f(f"pk_{name}")),
        sqlite_autoincrement=True,
    )


def _add(table: str, column: str, kind: Any, default: Any) -> None:
    op.add_column(table, sa.Column(column, kind, nullable=False, server_default=default))


def _add_link(table: str, column: str, target: str) -> None:
    # Alembic would copy the whole table to add the constraint.
    op.execute(f"ALTER TABLE {table} ADD COLUMN {column} INTEGER REFERENCES {target} (pk)")
    op.create_index(op.f(f"ix_{table}_{column}"), table, [column])


def upgrade() -> None:
    _numbered(
        "batches",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("added_by", sa.Text(), nullable=False),
    )
    _add_link("documents", "batch_pk", "batches")
    _add("documents", "edition", sa.Integer(), "0")
    op.create_index("ix_documents_language", "documents", ["language"])
    _numbered(
        "corrections",
        _owner("corrections", "document_pk", "documents"),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("title", sa.Text()),
        sa.Column("body", sa.Text()),
    )
    op.create_index(op.f("ix_corrections_document_pk"), "corrections", ["document_pk"])

    _add("concepts", "muted", sa.Text(), "")
    _add("concepts", "merged_into", sa.Text(), "")
    _add("reviews", "automatic", sa.Boolean(), sa.false())
    _add("reviews", "note", sa.Text(), "")
    _add_link("taggings", "automatic_pk", "reviews")
    _add("taggings", "audit", sa.Boolean(), sa.false())
    op.add_column(
        "taggings", sa.Column("queued", sa.Boolean(), sa.Computed(QUEUED, persisted=False))
    )
    op.create_index("ix_taggings_queued", "taggings", ["taxonomy_pk", "queued", "document_pk"])

    op.create_table(
        "filings",
        _owner("filings", "document_pk", "documents"),
        _owner("filings", "taxonomy_pk", "taxonomies"),
        sa.Column("concept", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("document_pk", "taxonomy_pk", "concept", name=op.f("pk_filings")),
        sqlite_with_rowid=False,
    )
    op.execute("""
        INSERT INTO filings (document_pk, taxonomy_pk, concept)
        SELECT document_pk, taxonomy_pk, concept
        FROM taggings JOIN decisions USING (review_pk) WHERE source != 'rejected'
        UNION
        SELECT t.document_pk, t.taxonomy_pk, json_extract(value, '$.id')
        FROM taggings AS t JOIN proposals AS p ON p.pk = t.proposal_pk, json_each(p.suggestions)
        WHERE t.review_pk IS NULL AND json_extract(value, '$.selected')
    """)
    op.create_index("ix_filings_concept", "filings", ["taxonomy_pk", "concept"])
