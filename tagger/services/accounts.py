"""Accounts, sign-in and API tokens. Only hashes of passwords and tokens are stored."""

import hashlib
import re
import secrets
import threading
import time
import unicodedata
from collections import deque
from datetime import timedelta

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from tagger.domain.accounts import Role, User
from tagger.errors import InputError, NotFoundError, RateLimitError, SignInError
from tagger.services.home import Home
from tagger.storage import accounts, options
from tagger.storage.database import Connection

SIGN_IN_LIFE = timedelta(days=30)
MIN_PASSWORD, MAX_PASSWORD = 8, 1000
FAILURES_A_MINUTE = 10
_NAME = re.compile(r"\w[\w .@+'-]{0,79}")
_SETUP = "setup_token_hash"
_hasher = PasswordHasher()


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _typed(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def _add(connection: Connection, user: User, password: str) -> None:
    if not _NAME.fullmatch(user.name):
        raise InputError("A name has 1 to 80 letters, digits, spaces or the signs . @ + ' - _")
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    if accounts.password_hash(connection, user.name):
        raise InputError(f"There is already an account named {user.name}.")
    accounts.add_user(connection, user, _hasher.hash(password))
    if user.is_admin:
        options.put(connection, _SETUP, None)


def add_user(home: Home, actor: User, name: str, role: Role, password: str) -> None:
    actor.require_admin()
    with home.database.write() as connection:
        _add(connection, User(_typed(name), role), password)


def list_users(home: Home, actor: User) -> list[User]:
    actor.require_admin()
    with home.database.read() as connection:
        return accounts.all_users(connection)


def new_setup_token(home: Home) -> str | None:
    """The secret of the link that creates the first admin; None once there is an admin."""
    with home.database.write() as connection:
        if any(user.is_admin for user in accounts.all_users(connection)):
            return None
        token = secrets.token_urlsafe(32)
        options.put(connection, _SETUP, _hashed(token))
        return token


def awaits_setup(home: Home, token: str | None = None) -> bool:
    """Whether the first admin is still to be created, and with this token if one is given."""
    with home.database.read() as connection:
        expected = options.get(connection, _SETUP)
    return bool(expected) and (token is None or secrets.compare_digest(expected, _hashed(token)))


def create_first_admin(home: Home, token: str, name: str, password: str) -> None:
    with home.database.write() as connection:
        if not secrets.compare_digest(options.get(connection, _SETUP) or "", _hashed(token)):
            raise SignInError("This set-up link was already used or replaced.")
        _add(connection, User(_typed(name), Role.ADMIN), password)


def _new_token(home: Home, name: str, life: timedelta | None) -> str:
    token = "tagger_" + secrets.token_urlsafe(32)
    with home.database.write() as connection:
        if not accounts.password_hash(connection, name):
            raise NotFoundError(f"There is no account named {name}. Add it with 'tagger user add'.")
        accounts.add_token(connection, name, _hashed(token), life)
    return token


def add_api_token(home: Home, actor: User, name: str) -> str:
    actor.require_admin()
    return _new_token(home, _typed(name), None)


class SignIn:
    """Checks passwords, and slows down guessing."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._failures: deque[tuple[float, str]] = deque()
        self._one_at_a_time = threading.Lock()  # each check takes 64 MB
        self._decoy = _hasher.hash(secrets.token_hex())

    def __call__(self, name: str, password: str) -> str:
        """Returns the token for the cookie."""
        name = _typed(name).casefold()
        with self._home.database.read() as connection:
            stored = accounts.password_hash(connection, name)
        with self._one_at_a_time:
            while self._failures and self._failures[0][0] < time.monotonic() - 60:
                self._failures.popleft()
            if sum(failed == name for _, failed in self._failures) >= FAILURES_A_MINUTE:
                raise RateLimitError("Too many wrong passwords. Try again in a minute.")
            try:
                # An unknown name takes as long as a known one.
                _hasher.verify(stored or self._decoy, password)
            except VerificationError:
                self._failures.append((time.monotonic(), name))
                raise SignInError("The name or the password is wrong.") from None
        return _new_token(self._home, name, SIGN_IN_LIFE)


def sign_out(home: Home, token: str) -> None:
    with home.database.write() as connection:
        accounts.remove_token(connection, _hashed(token))


def user_of(home: Home, token: str) -> User | None:
    with home.database.read() as connection:
        return accounts.token_owner(connection, _hashed(token))


def cookie_name(home: Home) -> str:
    """Browsers share cookies between ports, so each home needs its own name."""
    return "tagger_" + _hashed(ascii(home.folder))[:8]
