"""The files that were taken from the watched folder are remembered."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "watched_files",
        sa.Column("signature", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("signature", name="pk_watched_files"),
    )
