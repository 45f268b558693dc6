"""Users, and the hashes of their passwords and tokens."""

from datetime import timedelta

import sqlalchemy as sa

from tagger.domain.accounts import Role, User
from tagger.storage.schema.accounts import tokens, users
from tagger.storage.schema.base import now


def add_user(connection: sa.Connection, user: User, password_hash: str) -> None:
    row = {"name": user.name, "folded_name": user.name.casefold(), "role": user.role}
    connection.execute(users.insert().values(password_hash=password_hash, **row))


def all_users(connection: sa.Connection) -> list[User]:
    rows = connection.execute(users.select().order_by(users.c.folded_name))
    return [User(row.name, Role(row.role)) for row in rows]


def password_hash(connection: sa.Connection, name: str) -> str | None:
    query = sa.select(users.c.password_hash).where(users.c.folded_name == name.casefold())
    found: str | None = connection.scalar(query)
    return found


def add_token(connection: sa.Connection, name: str, hash_: str, life: timedelta | None) -> None:
    owner = sa.select(users.c.pk).where(users.c.folded_name == name.casefold()).scalar_subquery()
    connection.execute(tokens.delete().where(tokens.c.expires < now()))
    expires = now() + life if life else None
    connection.execute(tokens.insert().values(user_pk=owner, hash=hash_, expires=expires))


def remove_token(connection: sa.Connection, hash_: str) -> None:
    connection.execute(tokens.delete().where(tokens.c.hash == hash_))


def token_owner(connection: sa.Connection, hash_: str) -> User | None:
    valid = tokens.c.expires.is_(None) | (tokens.c.expires > now())
    query = users.select().join(tokens).where(tokens.c.hash == hash_, valid)
    row = connection.execute(query).first()
    return User(row.name, Role(row.role)) if row else None
