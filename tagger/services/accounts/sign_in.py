"""Checks passwords, and slows down guessing without locking out those who know theirs."""

import hmac
import ipaddress
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from tagger.domain.accounts import User
from tagger.errors import ForbiddenError, RateLimitError, SignInError
from tagger.services.accounts.credentials import (
    digest,
    hash_password,
    new_token,
    password_matches,
    typed_name,
)
from tagger.services.home import Home
from tagger.storage.accounts import accounts, tokens
from tagger.storage.schema.base import now

SIGN_IN_LIFE = timedelta(days=30)
# Wrong passwords a minute. Everyone comes from this machine if its proxy does not name callers.
FOR_A_NAME, FROM_AN_ADDRESS, FROM_THIS_MACHINE = 10, 30, 300
WRONG = "The name or the password is wrong."


@dataclass(frozen=True)
class SignedIn:
    token: str
    mark: str  # lets the browser show later that it once knew this password


class Passwords:
    """Checks and changes passwords, and limits the wrong guesses in a minute.

    It remembers the last minute's failures. Each took a slow check, which bounds their number.
    """

    def __init__(self, home: Home, clock: Callable[[], float] = time.monotonic) -> None:
        self._home, self._clock = home, clock
        self._failures: deque[tuple[float, str]] = deque()
        self._one_at_a_time = threading.Lock()  # each check takes 64 MB
        self._decoy = hash_password(new_token())

    def sign_in(self, name: str, password: str, address: str = "", mark: str = "") -> SignedIn:
        """Checks a password, and starts a sign-in. `mark` is from the browser's last sign-in."""
        name = typed_name(name).casefold()
        stored = self._stored(name)
        expected = hmac.new(stored.encode(), b"known browser", "sha256").hexdigest()
        # A known browser has an allowance of its own, which strangers cannot use up.
        if hmac.compare_digest(mark.encode(), expected.encode()):
            limits = {f"known {name}": FOR_A_NAME}
        else:
            limits = {f"name {digest(name)}": FOR_A_NAME} | _address_limit(address)
        self._check(stored, password, limits, WRONG)
        token = new_token()
        with self._home.database.write() as connection:
            account = accounts.find(connection, name)
            if account is None or accounts.password_hash(connection, name) != stored:
                raise SignInError(WRONG)  # it was changed during the check
            if account.disabled:
                raise ForbiddenError("This account is disabled. Ask an admin to enable it.")
            tokens.add_sign_in(connection, account.pk, digest(token), SIGN_IN_LIFE)
            accounts.update(connection, account.pk, last_sign_in=now())
        return SignedIn(token, expected)

    def change(self, actor: User, old: str, new: str, own_token: str) -> None:
        """Changes the user's password, and ends all their sign-ins but the one with this token."""
        stored, wrong = self._stored(actor.name), "The current password is wrong."
        self._check(stored, old, {f"change {actor.name}": FOR_A_NAME}, wrong)
        password_hash = hash_password(new)
        with self._home.database.write() as connection:
            account = accounts.find(connection, actor.name)
            if account is None or accounts.password_hash(connection, actor.name) != stored:
                raise SignInError(wrong)
            accounts.update(connection, account.pk, password_hash=password_hash)
            tokens.end_sign_ins(connection, account.pk, but=digest(own_token))

    def _stored(self, name: str) -> str:
        """Returns the password's hash, or a decoy, so that an unknown name takes as long."""
        with self._home.database.read() as connection:
            return accounts.password_hash(connection, name) or self._decoy

    def _check(self, stored: str, password: str, limits: Mapping[str, int], wrong: str) -> None:
        with self._one_at_a_time:
            while self._failures and self._failures[0][0] <= self._clock() - 60:
                self._failures.popleft()
            failed = Counter(key for _, key in self._failures)
            if any(failed[key] >= most for key, most in limits.items()):
                raise RateLimitError("Too many wrong passwords. Try again in a minute.")
            if not password_matches(stored, password):
                self._failures.extend((self._clock(), key) for key in limits)
                raise SignInError(wrong)


def _address_limit(address: str) -> dict[str, int]:
    try:
        caller = ipaddress.ip_address(address)
    except ValueError:
        return {"unnamed": FROM_THIS_MACHINE}
    if isinstance(caller, ipaddress.IPv6Address) and caller.ipv4_mapped:
        caller = caller.ipv4_mapped
    if caller.is_loopback:
        return {"unnamed": FROM_THIS_MACHINE}
    # One IPv6 subscriber has a whole network of addresses.
    return {f"address {caller.packed[:8].hex()}": FROM_AN_ADDRESS}


def sign_out(home: Home, token: str) -> None:
    with home.database.write() as connection:
        tokens.end_sign_in(connection, digest(token))
