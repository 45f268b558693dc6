"""Models keep their held-out ratings and their lean, and admins promise a precision."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _column(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _owner(table: str, column: str, owner: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{owner}.pk", name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False)


def _of_a_taxonomy(name: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        _column("pk", sa.Integer()),
        _column("created", sa.DateTime()),
        _owner(name, "taxonomy_pk", "taxonomies"),
        *items,
        sa.PrimaryKeyConstraint("pk", name=op.f(f"pk_{name}")),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    op.add_column("models", sa.Column("lean", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("models", sa.Column("moved_from", sa.Integer()))
    op.add_column("models", sa.Column("f1", sa.JSON()))

    _of_a_taxonomy(
        "measurements",
        _column("version", sa.Integer()),
        _column("revision", sa.Integer()),
        _column("selection", sa.Text()),
        _column("examples", sa.JSON()),
        sa.UniqueConstraint(
            "taxonomy_pk", "version", name=op.f("uq_measurements_taxonomy_pk_version")
        ),
    )
    op.create_table(
        "ratings",
        _owner("ratings", "measurement_pk", "measurements"),
        _owner("ratings", "document_pk", "documents"),
        _column("rated", sa.JSON()),
        sa.PrimaryKeyConstraint("measurement_pk", "document_pk", name=op.f("pk_ratings")),
    )
    op.create_index(op.f("ix_ratings_document_pk"), "ratings", ["document_pk"])

    _of_a_taxonomy(
        "promises",
        _column("author", sa.Text()),
        _column("precision", sa.Integer()),
        _column("sample", sa.Integer()),
        _column("state", sa.Text()),
    )
    op.create_table(
        "acceptances",
        _owner("acceptances", "review_pk", "reviews"),
        _owner("acceptances", "promise_pk", "promises"),
        _column("sampled", sa.Boolean()),
        sa.PrimaryKeyConstraint("review_pk", name=op.f("pk_acceptances")),
    )
    op.create_index("ix_acceptances_promise", "acceptances", ["promise_pk", "sampled"])
