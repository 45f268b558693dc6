"""Stores accounts, and the hashes of their passwords."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from tagger.domain.accounts import AccountRole, User
from tagger.storage.schema.accounts import users


@dataclass(frozen=True)
class Account:
    pk: int
    user: User
    disabled: bool
    last_sign_in: datetime | None

    @property
    def is_active_admin(self) -> bool:
        return self.user.is_admin and not self.disabled


def _fetch(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Account]:
    rows = connection.execute(users.select().where(*conditions).order_by(users.c.folded_name))
    return [
        Account(row.pk, User(row.name, AccountRole(row.role)), row.disabled, row.last_sign_in)
        for row in rows
    ]


def add(connection: sa.Connection, user: User, password_hash: str) -> None:
    row = {"name": user.name, "folded_name": user.name.casefold(), "role": user.role}
    connection.execute(users.insert().values(password_hash=password_hash, **row))


def listed(connection: sa.Connection) -> list[Account]:
    return _fetch(connection)


def find(connection: sa.Connection, name: str) -> Account | None:
    return next(iter(_fetch(connection, users.c.folded_name == name.casefold())), None)


def update(connection: sa.Connection, pk: int, **values: Any) -> None:
    connection.execute(users.update().where(users.c.pk == pk).values(**values))


def password_hash(connection: sa.Connection, name: str) -> str | None:
    query = sa.select(users.c.password_hash).where(users.c.folded_name == name.casefold())
    found: str | None = connection.scalar(query)
    return found
