"""Documents gain sketches, and requests for a new proposal an order.

The sketches of stored texts must equal those that the running release makes, so
tagger.storage.sql.database fills them in after the last revision, in the same transaction.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _owner(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [f"{owner}.pk"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "sketches",
        sa.Column("document_pk", sa.Integer(), nullable=False),
        sa.Column("hashes", sa.LargeBinary(), nullable=False),
        _owner("sketches", "document_pk", "documents"),
        sa.PrimaryKeyConstraint("document_pk", name=op.f("pk_sketches")),
    )
    op.create_table(
        "sketch_keys",
        sa.Column("hash", sa.Integer(), nullable=False),
        sa.Column("document_pk", sa.Integer(), nullable=False),
        _owner("sketch_keys", "document_pk", "documents"),
        sa.PrimaryKeyConstraint("hash", "document_pk", name=op.f("pk_sketch_keys")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_sketch_keys_document_pk"), "sketch_keys", ["document_pk"])

    op.create_table(
        "sweeps",
        sa.Column("taxonomy_pk", sa.Integer(), nullable=False),
        sa.Column("started", sa.DateTime(), nullable=False),
        sa.Column("last_review_pk", sa.Integer(), nullable=False),
        _owner("sweeps", "taxonomy_pk", "taxonomies"),
        sa.PrimaryKeyConstraint("taxonomy_pk", name=op.f("pk_sweeps")),
    )
    op.add_column("taggings", sa.Column("turn", sa.Integer(), nullable=False, server_default="0"))
    op.execute("UPDATE taggings SET turn = 2 WHERE proposal_pk IS NOT NULL")
    op.drop_index("ix_taggings_taxonomy_pk_stale", "taggings")
    op.create_index(
        "ix_taggings_stale",
        "taggings",
        ["taxonomy_pk", "turn", "document_pk"],
        sqlite_where=sa.text("stale > 0"),
    )
    op.create_index("ix_taggings_queue", "taggings", ["taxonomy_pk", "review_pk", "document_pk"])
