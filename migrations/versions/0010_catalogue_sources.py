"""A record keeps what its catalogue said of it."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "sources",
        sa.Column("document_pk", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_pk"], ["documents.pk"], name="fk_sources_document_pk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("document_pk", "kind", name="pk_sources"),
    )
