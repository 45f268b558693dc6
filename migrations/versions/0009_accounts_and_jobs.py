"""Accounts can be disabled, API tokens have labels, and jobs keep their device and losses."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("users", sa.Column("disabled", sa.Boolean(), nullable=False, server_default="0"))
    op.add_column("users", sa.Column("last_sign_in", sa.DateTime()))
    op.add_column("tokens", sa.Column("label", sa.Text(), nullable=False, server_default=""))
    op.add_column("tokens", sa.Column("last_used", sa.DateTime()))
    op.add_column("jobs", sa.Column("started", sa.DateTime()))
    op.add_column("jobs", sa.Column("ended", sa.DateTime()))
    op.add_column("jobs", sa.Column("device", sa.Text(), nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("seconds_left", sa.Float()))
    op.add_column("jobs", sa.Column("curve", sa.JSON()))
    op.execute(
        "UPDATE users SET last_sign_in = "
        "(SELECT max(created) FROM tokens WHERE user_pk = users.pk AND expires IS NOT NULL)"
    )
