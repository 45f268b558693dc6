"""Serves a taxonomy to Label Studio's editor, for a key that reads nothing else."""

import json
import secrets
from functools import lru_cache
from urllib.parse import parse_qs, urlsplit

from tagger.domain.accounts import User
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import ForbiddenError, NotFoundError
from tagger.formats.label_studio.tree import MAX_CHOICES, choices
from tagger.services.accounts.credentials import digest
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies, load_taxonomy
from tagger.storage import label_studio

TREE_PATH = "/label-studio/tree"


def new_tree_url(home: Home, entry: TaxonomyEntry, address: str) -> str:
    """Stores a new key to the taxonomy's tree, and returns the address that holds it."""
    key = "tree_" + secrets.token_urlsafe(32)
    with home.database.write() as connection:
        label_studio.add_key(connection, entry.pk, digest(key))
    return f"{address}{TREE_PATH}?key={key}"


def key_hash(url: str) -> str:
    """Hashes the key in a tree's address, as it is stored."""
    return digest(parse_qs(urlsplit(url).query).get("key", [""])[0])


def count_tree_keys(home: Home, actor: User, entry: TaxonomyEntry) -> int:
    actor.require_admin()
    with home.database.read() as connection:
        return label_studio.count_keys(connection, entry.pk)


def revoke_tree_keys(home: Home, actor: User, entry: TaxonomyEntry) -> int:
    """Revokes all the keys to the taxonomy's tree, and counts them.

    The editor then shows no tree until the next push, which makes a new key.
    """
    actor.require_admin()
    with home.database.write() as connection:
        return label_studio.remove_keys(connection, entry.pk)


def served_tree(home: Home, key: str, below: str | None) -> bytes:
    """Returns the tree that a key opens, or its part `below` a concept, as JSON.

    It has as many levels as the editor opens quickly, since that names and finds only what it
    holds.
    """
    with home.database.read() as connection:
        pk = label_studio.taxonomy_of_key(connection, digest(key))
    entry = next((each for each in list_taxonomies(home) if each.pk == pk), None)
    if entry is None:
        raise ForbiddenError("This key is unknown or revoked. Push from Tagger again.")
    taxonomy = load_taxonomy(home, entry)
    if below is not None and below not in taxonomy:
        raise NotFoundError("The taxonomy has no such concept. Reload the page.")
    return _as_json(taxonomy, below)


@lru_cache(maxsize=4)
def _as_json(taxonomy: Taxonomy, below: str | None) -> bytes:
    items = choices(taxonomy, below, MAX_CHOICES)
    return json.dumps({"items": items}, ensure_ascii=False, separators=(",", ":")).encode()
