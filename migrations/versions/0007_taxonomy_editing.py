"""The log of edits to concepts, what the last release said of them, and requests for new ones."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _taxonomy(table: str) -> sa.Column[int]:
    key = sa.ForeignKey("taxonomies.pk", name=op.f(f"fk_{table}_taxonomy_pk"), ondelete="CASCADE")
    return sa.Column("taxonomy_pk", sa.Integer(), key, nullable=False)


def _numbered(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        name,
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        _taxonomy(name),
        sa.Column("author", sa.Text(), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("pk", name=op.f(f"pk_{name}")),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    op.create_table(
        "released_concepts",
        _taxonomy("released_concepts"),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("concept", sa.JSON()),
        sa.PrimaryKeyConstraint("taxonomy_pk", "id", name=op.f("pk_released_concepts")),
    )
    _numbered(
        "concept_edits",
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("concept", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("headline", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_concept_edits_concept", "concept_edits", ["taxonomy_pk", "concept"])
    document = sa.ForeignKey(
        "documents.pk", name=op.f("fk_concept_requests_document_pk"), ondelete="SET NULL"
    )
    _numbered(
        "concept_requests",
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("parent", sa.Text()),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("document_pk", sa.Integer(), document),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("decided", sa.DateTime()),
        sa.Column("decided_by", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("concept", sa.Text()),
        sa.Column("owed", sa.Boolean(), nullable=False),
    )
    op.create_index(op.f("ix_concept_requests_document_pk"), "concept_requests", ["document_pk"])
