"""Keeps a project's tree up to date: inside its config, or served by Tagger."""

from datetime import timedelta
from urllib.parse import urlsplit

from tagger.domain.accounts import User
from tagger.errors import InputError
from tagger.formats.label_studio.config import Config
from tagger.services.home import Home
from tagger.services.label_studio.client import Server
from tagger.services.label_studio.projects import StudioProject
from tagger.services.label_studio.servers import checked_address
from tagger.services.label_studio.trees import TREE_PATH, key_hash, new_tree_url
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.settings import LOOPBACK_HOSTS
from tagger.storage import label_studio, options
from tagger.storage.taxonomy import concept_edits

# Above this, a tree inside the config makes the editor slow to open.
MOST_INLINE_CONCEPTS = 3000


def _saved_address(home: Home, entry: TaxonomyEntry) -> str | None:
    with home.database.read() as connection:
        address: str | None = options.get(connection, f"label_studio_tree {entry.pk}")
    return address


def offered_tree_address(home: Home, actor: User, entry: TaxonomyEntry, own: str) -> str | None:
    """Picks the address to offer for serving the tree: the saved one, or else the admin's `own`.

    It returns None for a tree that is best left in the config.
    """
    actor.require_admin()
    saved = _saved_address(home, entry)
    if not saved and len(load_taxonomy(home, entry).concepts) <= MOST_INLINE_CONCEPTS:
        return None
    return own if saved is None else saved


def _is_blocked(address: str, server_url: str) -> bool:
    ours, theirs = urlsplit(address), urlsplit(server_url)
    return (ours.scheme, theirs.scheme) == ("http", "https") and ours.hostname not in LOOPBACK_HOSTS


def reaches_annotators(address: str, server_url: str) -> bool:
    """Says whether annotators' browsers can load the tree, as far as the two addresses tell."""
    ours, theirs = (urlsplit(each).hostname in LOOPBACK_HOSTS for each in (address, server_url))
    return (theirs or not ours) and not _is_blocked(address, server_url)


def checked_tree_address(typed: str, server: Server) -> str:
    """Checks the address that the tree is served at. It is empty for a tree inside the config."""
    address = typed.strip() and checked_address(typed, "Tagger", "https://tagger.example.org")
    if _is_blocked(address, server.url):
        raise InputError(
            "Label Studio uses https, so browsers need Tagger's address to use it too."
        )
    return address


def configure(project: StudioProject, address: str | None) -> list[str]:
    """Creates the project if need be, brings its tree up to date, and returns warnings.

    With None for the address, that stays as it was.
    """
    home, entry = project.home, project.entry
    taxonomy = load_taxonomy(home, entry)
    if address is None:
        address = _saved_address(home, entry)
    else:
        with home.database.write() as connection:
            options.put(connection, f"label_studio_tree {entry.pk}", address)
    if not project.id:
        config = Config()
        config.put_tree(taxonomy, new_tree_url(home, entry, address) if address else "")
        project.create(config)
    config = Config(project.config)
    if TREE_PATH in config.tree_url and not _is_ours(project, config):
        address = config.tree_url.partition(TREE_PATH)[0]  # someone there knew a better one
    elif not _is_ours(project, config):
        return ["The tree was edited in Label Studio, so changes made here do not reach it."]
    _replace_tree(project, config, address or "")
    if address is None and len(taxonomy.concepts) > MOST_INLINE_CONCEPTS:
        return [
            f"With {len(taxonomy.concepts):,} concepts in its config, the editor is slow to open. "
            "Let Tagger serve the tree: give its address on the Export page, or as --tree-address."
        ]
    if address and not reaches_annotators(address, project.studio.url):
        return [f"The tree is served at {address}, which browsers on other computers cannot reach."]
    return []


def _is_ours(project: StudioProject, config: Config) -> bool:
    if project.link.trees:
        return config.tree_digest in project.link.trees
    # Its config was pasted by hand.
    with project.home.database.read() as connection:
        changed = concept_edits.changed_concepts(connection, project.entry.pk)
    return config.has_an_earlier_tree(load_taxonomy(project.home, project.entry), changed)


def _replace_tree(project: StudioProject, config: Config, address: str) -> None:
    home, entry, link = project.home, project.entry, project.link
    taxonomy, old_url, old_digest = load_taxonomy(home, entry), config.tree_url, config.tree_digest
    with home.database.read() as connection:
        works = label_studio.taxonomy_of_key(connection, key_hash(old_url)) == entry.pk
    if address and works and old_url.startswith(address + TREE_PATH):
        return
    if not old_url:
        link.revision = min(link.revision, config.revision_shown(taxonomy, entry.revision))
    config.put_tree(taxonomy, new_tree_url(home, entry, address) if address else "")
    if config.tree_digest != old_digest:
        link.trees = [old_digest, config.tree_digest]  # either may be there after a failure
        project.save()
        project.studio.sdk.projects.update(id=project.id, label_config=str(config))
    if not old_url and link.revision < entry.revision:
        until = project.studio.time + timedelta(seconds=1)  # the header has whole seconds
        link.replaced.append((until.isoformat(), link.revision))
    link.trees, link.revision = [config.tree_digest], entry.revision
    project.save()
    if works:
        with home.database.write() as connection:
            label_studio.remove_keys(connection, entry.pk, key_hash(old_url))
