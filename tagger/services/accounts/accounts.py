"""Manages accounts and API tokens. Only hashes of passwords and tokens are stored."""

import re
import secrets
from contextlib import suppress
from datetime import timedelta

from tagger.domain.accounts import AccountRole, User
from tagger.errors import ConflictError, InputError, NotFoundError, SignInError, TaggerError
from tagger.services.accounts.credentials import digest, hash_password, new_token, typed_name
from tagger.services.home import Home
from tagger.storage import options
from tagger.storage.accounts import accounts, tokens
from tagger.storage.accounts.accounts import Account as Account
from tagger.storage.accounts.tokens import ApiToken as ApiToken
from tagger.storage.schema.base import now
from tagger.storage.sql.database import Connection

MAX_LABEL, MAX_API_TOKENS = 80, 100
USE_NOTED_EVERY = timedelta(minutes=5)
_NAME = re.compile(r"\w[\w .@+'-]{0,79}")
_SETUP = "setup_token_hash"


def _add(connection: Connection, user: User, password_hash: str) -> None:
    if not _NAME.fullmatch(user.name):
        raise InputError("A name has 1 to 80 letters, digits, spaces or the signs . @ + ' - _")
    if accounts.find(connection, user.name):
        raise InputError(f"There is already an account named {user.name}.")
    accounts.add(connection, user, password_hash)
    if user.is_admin:
        options.put(connection, _SETUP, None)


def _named(connection: Connection, name: str) -> Account:
    if account := accounts.find(connection, typed_name(name)):
        return account
    raise NotFoundError(f"There is no account named {name}. Add it with 'tagger user add'.")


def _keep_an_admin(connection: Connection, leaving: Account) -> None:
    if [each for each in accounts.listed(connection) if each.is_active_admin] == [leaving]:
        raise ConflictError(
            f"{leaving.user.name} is the only active admin. Make someone else an admin first."
        )


def add_user(home: Home, actor: User, name: str, role: AccountRole, password: str) -> None:
    actor.require_admin()
    password_hash = hash_password(password)
    with home.database.write() as connection:
        _add(connection, User(typed_name(name), role), password_hash)


def list_accounts(home: Home, actor: User) -> list[Account]:
    actor.require_admin()
    with home.database.read() as connection:
        return accounts.listed(connection)


def change_role(home: Home, actor: User, name: str, role: AccountRole) -> None:
    actor.require_admin()
    with home.database.write() as connection:
        account = _named(connection, name)
        if role is AccountRole.ADMIN:
            options.put(connection, _SETUP, None)
        else:
            _keep_an_admin(connection, account)
        accounts.update(connection, account.pk, role=role)


def set_disabled(home: Home, actor: User, name: str, disabled: bool) -> None:
    """Disables or enables an account. Disabling ends its sign-ins, and suspends its API tokens."""
    actor.require_admin()
    with home.database.write() as connection:
        account = _named(connection, name)
        if disabled:
            _keep_an_admin(connection, account)
            tokens.end_sign_ins(connection, account.pk)
        accounts.update(connection, account.pk, disabled=disabled)


def reset_password(home: Home, actor: User, name: str, password: str) -> None:
    """Sets somebody else's password, and ends their sign-ins."""
    actor.require_admin()
    password_hash = hash_password(password)
    with home.database.write() as connection:
        account = _named(connection, name)
        if account.user.name == actor.name:
            raise InputError("Change your own password on your Account page.")
        accounts.update(connection, account.pk, password_hash=password_hash)
        tokens.end_sign_ins(connection, account.pk)


def new_setup_token(home: Home) -> str | None:
    """Makes the secret of the link that creates the first admin. None once there is an admin."""
    with home.database.write() as connection:
        if any(account.is_active_admin for account in accounts.listed(connection)):
            return None
        token = secrets.token_urlsafe(32)
        options.put(connection, _SETUP, digest(token))
        return token


def awaits_setup(home: Home, token: str | None = None) -> bool:
    """Says whether the first admin is still to be created, and with this token if one is given."""
    with home.database.read() as connection:
        expected = options.get(connection, _SETUP)
    return bool(expected) and (token is None or secrets.compare_digest(expected, digest(token)))


def create_first_admin(home: Home, token: str, name: str, password: str) -> None:
    with home.database.write() as connection:
        if not secrets.compare_digest(options.get(connection, _SETUP) or "", digest(token)):
            raise SignInError("This set-up link was already used or replaced.")
        _add(connection, User(typed_name(name), AccountRole.ADMIN), hash_password(password))


def _require_self_or_admin(actor: User, name: str | None) -> None:
    if name != actor.name:
        actor.require_admin()


def add_api_token(home: Home, actor: User, name: str, label: str = "") -> str:
    """Makes an API token for the named account, and returns it. It cannot be shown again."""
    _require_self_or_admin(actor, name)
    label, token = " ".join(label.split()), new_token()
    if len(label) > MAX_LABEL:
        raise InputError(f"A token's name has at most {MAX_LABEL} characters.")
    with home.database.write() as connection:
        account = _named(connection, name)
        if account.disabled:
            raise ConflictError(f"The account {account.user.name} is disabled. Enable it first.")
        if len(tokens.api_tokens(connection, account.pk)) >= MAX_API_TOKENS:
            raise ConflictError(f"An account has at most {MAX_API_TOKENS} tokens. Revoke one.")
        tokens.add_api_token(connection, account.pk, digest(token), label)
    return token


def list_api_tokens(home: Home, actor: User, name: str | None = None) -> list[ApiToken]:
    """Lists the API tokens of the named account, or without a name, everyone's."""
    _require_self_or_admin(actor, name)
    with home.database.read() as connection:
        return tokens.api_tokens(connection, None if name is None else _named(connection, name).pk)


def revoke_api_token(home: Home, actor: User, pk: int) -> None:
    with home.database.write() as connection:
        owner = next((each.owner for each in tokens.api_tokens(connection) if each.pk == pk), None)
        if owner is None:
            raise NotFoundError(f"There is no API token number {pk}. It may have been revoked.")
        _require_self_or_admin(actor, owner)
        tokens.remove(connection, pk)


def user_of(home: Home, token: str) -> User | None:
    """Finds the active account that a sign-in or an API token stands for."""
    with home.database.read() as connection:
        bearer = tokens.bearer(connection, digest(token))
    if bearer is None:
        return None
    if bearer.of_api_token and not (
        bearer.last_used and now() - bearer.last_used < USE_NOTED_EVERY
    ):
        # A full disk must not keep anyone from exporting their work.
        with suppress(TaggerError), home.database.write() as connection:
            tokens.note_use(connection, digest(token))
    return bearer.user


def cookie_name(home: Home) -> str:
    """Names the sign-in cookie. Browsers share cookies between ports, so each home has its own."""
    return "tagger_" + digest(ascii(home.folder))[:8]
