"""Checks and remembers which Label Studio server to use."""

import json
import re
from dataclasses import asdict
from urllib.parse import urlsplit

from tagger.domain.accounts import User
from tagger.errors import InputError
from tagger.files import write_whole
from tagger.services.home import Home
from tagger.services.label_studio.client import Server, connected


def checked_address(typed: str, owner: str, example: str) -> str:
    """Checks a web address, and drops what follows its path, which could be a secret."""
    try:
        parts = urlsplit(typed.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or "@" in parts.netloc or re.search(r"\s", typed.strip()):
        raise InputError(f"{owner}'s address must look like {example}.")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"


def _base_address(typed: str) -> str:
    """Cuts the page off Label Studio's address, which people copy from their browser."""
    url = checked_address(typed, "Label Studio", "http://localhost:8080")
    return re.sub(r"(?<!/)/(projects(/\d.*)?|organization|user/(account|login).*)$", "", url)


def _checked(url: str, key: str) -> Server:
    url, key = _base_address(url), key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise InputError("Give the token from Label Studio's Account & Settings page.")
    return Server(url, key)


def known_server(home: Home, actor: User) -> Server | None:
    """Finds the server that the environment names, or else the saved one.

    A token is only ever used with its own address.
    """
    actor.require_admin()
    if home.settings.label_studio_url:
        if not home.settings.label_studio_key:
            raise InputError("LABEL_STUDIO_URL is set, so set LABEL_STUDIO_API_KEY too.")
        return _checked(home.settings.label_studio_url, home.settings.label_studio_key)
    saved = home.settings.label_studio_file
    return Server(**json.loads(saved.read_bytes())) if saved.exists() else None


def save_server(home: Home, actor: User, url: str, key: str) -> Server:
    """Saves the address and token, in an owner-only file, once the server has accepted them.

    Without a token, the known one stays if the address is the same.
    """
    known = known_server(home, actor)
    if known and not key and _base_address(url) == known.url:
        return known
    server = _checked(url, key)
    with connected(server):
        write_whole(home.settings.label_studio_file, json.dumps(asdict(server)).encode())
    return server
