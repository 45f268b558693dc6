"""The hashes of sign-ins, which expire, and of API tokens, which do not."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from tagger.domain.accounts import AccountRole, User
from tagger.storage.schema.accounts import tokens, users
from tagger.storage.schema.base import now

_FOR_API = tokens.c.expires.is_(None)
# Built once, because every request runs it.
_BEARER = (
    sa.select(users.c.name, users.c.role, tokens.c.expires, tokens.c.last_used)
    .join(tokens)
    .where(tokens.c.hash == sa.bindparam("hash"), ~users.c.disabled)
)


@dataclass(frozen=True)
class ApiToken:
    pk: int
    owner: str
    label: str
    created: datetime
    last_used: datetime | None


@dataclass(frozen=True)
class Bearer:
    """The user that a token stands for, and what is known of that token."""

    user: User
    of_api_token: bool
    last_used: datetime | None


def add_sign_in(connection: sa.Connection, user_pk: int, hash_: str, life: timedelta) -> None:
    connection.execute(tokens.delete().where(tokens.c.expires < now()))
    connection.execute(tokens.insert().values(user_pk=user_pk, hash=hash_, expires=now() + life))


def end_sign_in(connection: sa.Connection, hash_: str) -> None:
    connection.execute(tokens.delete().where(tokens.c.hash == hash_))


def end_sign_ins(connection: sa.Connection, user_pk: int, but: str = "") -> None:
    """Ends all of a user's sign-ins, apart from the one whose hash is `but`."""
    theirs = (tokens.c.user_pk == user_pk) & ~_FOR_API
    connection.execute(tokens.delete().where(theirs, tokens.c.hash != but))


def add_api_token(connection: sa.Connection, user_pk: int, hash_: str, label: str) -> None:
    connection.execute(tokens.insert().values(user_pk=user_pk, hash=hash_, label=label))


def api_tokens(connection: sa.Connection, user_pk: int | None = None) -> list[ApiToken]:
    """Lists a user's API tokens, or by default everyone's, newest first."""
    shown = tokens.c.pk, users.c.name, tokens.c.label, tokens.c.created, tokens.c.last_used
    query = sa.select(*shown).join(users).where(_FOR_API).order_by(tokens.c.pk.desc())
    if user_pk is not None:
        query = query.where(tokens.c.user_pk == user_pk)
    return [ApiToken(*row) for row in connection.execute(query)]


def remove(connection: sa.Connection, pk: int) -> None:
    connection.execute(tokens.delete().where(tokens.c.pk == pk))


def bearer(connection: sa.Connection, hash_: str) -> Bearer | None:
    """Finds a token's user. None for an unknown or expired token, or a disabled account."""
    row = connection.execute(_BEARER, {"hash": hash_}).first()
    if row is None or (row.expires and row.expires <= now()):
        return None
    return Bearer(User(row.name, AccountRole(row.role)), row.expires is None, row.last_used)


def note_use(connection: sa.Connection, hash_: str) -> None:
    connection.execute(tokens.update().where(tokens.c.hash == hash_).values(last_used=now()))
