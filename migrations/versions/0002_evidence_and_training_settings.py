"""Proposals gain evidence, models their effort, and requests for training more settings."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column(
        "proposals", sa.Column("evidence", sa.JSON(), nullable=False, server_default="[]")
    )
    op.add_column("models", sa.Column("effort", sa.JSON(), nullable=True))
    jobs, connection = (
        sa.table("jobs", sa.column("pk"), sa.column("request", sa.JSON)),
        op.get_bind(),
    )
    for pk, request in connection.execute(jobs.select()).all():
        request |= {"selection": None, "without": []}
        connection.execute(jobs.update().where(jobs.c.pk == pk).values(request=request))
