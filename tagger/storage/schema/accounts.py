"""Accounts and their tokens."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, numbered, owner

users = numbered(
    "users",
    column("name", sa.Text),
    column("folded_name", sa.Text, unique=True),
    column("role", sa.Text),
    column("password_hash", sa.Text),
    column("disabled", sa.Boolean, server_default="0"),
    column("last_sign_in", sa.DateTime, nullable=True),
)

tokens = numbered(
    "tokens",
    owner("user_pk", "users"),
    column("hash", sa.Text, unique=True),
    column("expires", sa.DateTime, nullable=True),  # sign-ins expire; API tokens do not
    column("label", sa.Text, server_default=""),
    column("last_used", sa.DateTime, nullable=True),  # of API tokens only
)
