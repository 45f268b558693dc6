"""The forms in which names, passwords and tokens are stored and compared."""

import hashlib
import secrets
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from tagger.errors import InputError

MIN_PASSWORD, MAX_PASSWORD = 8, 1000
_hasher = PasswordHasher()


def typed_name(name: str) -> str:
    """Brings a name as it was typed into the form in which it is stored."""
    return unicodedata.normalize("NFC", name.strip())


def new_token() -> str:
    return "tagger_" + secrets.token_urlsafe(32)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def hash_password(password: str) -> str:
    """Checks a password's length, and hashes it.

    It is slow on purpose, so it is best called before the write lock is taken.
    """
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    return _hasher.hash(password)


def password_matches(stored: str, password: str) -> bool:
    try:
        return _hasher.verify(stored, password)
    except VerificationError:
        return False
