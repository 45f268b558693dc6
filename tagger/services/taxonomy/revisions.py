"""A taxonomy's concepts at each revision: reading them, and what every new revision entails."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from threading import RLock
from weakref import WeakKeyDictionary

from tagger.domain.accounts import User
from tagger.domain.taxonomy.changes import Change, ChangeKind
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import NotFoundError
from tagger.services.home import Home
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import taggings
from tagger.storage.taxonomy import concept_edits, concept_use, taxonomies
from tagger.storage.taxonomy.taxonomies import TaxonomyEntry

# The newest revision that this process has seen of each taxonomy, by its key.
_newest: WeakKeyDictionary[Home, dict[int, tuple[int, Taxonomy]]] = WeakKeyDictionary()
_remembering = RLock()


def load_taxonomy(home: Home, entry: TaxonomyEntry) -> Taxonomy:
    """Loads a taxonomy's concepts as of the entry's revision or a later one, and remembers them."""
    # A page asks several times at once, and a large taxonomy takes a second to read.
    with _remembering:
        revision, taxonomy = _newest.get(home, {}).get(entry.pk, (0, None))
        if taxonomy is None or revision < entry.revision:
            with home.database.read() as connection:
                now, taxonomy = current(connection, entry), taxonomies.load(connection, entry.pk)
            remember(home, now, taxonomy)
    return taxonomy


def remember(home: Home, entry: TaxonomyEntry, taxonomy: Taxonomy) -> None:
    """Keeps a committed revision in memory, which spares reading every concept after an edit."""
    with _remembering:
        known = _newest.setdefault(home, {})
        if entry.pk not in known or known[entry.pk][0] < entry.revision:
            known[entry.pk] = entry.revision, taxonomy


def current(connection: Connection, entry: TaxonomyEntry) -> TaxonomyEntry:
    """Reads the taxonomy's entry again, for its present name, revision and live version."""
    for each in taxonomies.entries(connection):
        if each.pk == entry.pk:
            return each
    raise NotFoundError(f"The taxonomy {entry.name} has been deleted.")


def raise_revision(
    connection: Connection,
    actor: User,
    entry: TaxonomyEntry,
    old: Taxonomy,
    new: Taxonomy,
    changed: Collection[str],
    changes: Sequence[Change],
    headline: str = "",
) -> TaxonomyEntry:
    """Makes the next revision once the `changed` concepts are written, and returns its entry.

    It logs the changes, files documents anew, and asks for new proposals if they matter to the
    model. The first change is the default headline.
    """
    entry = replace(entry, revision=entry.revision + 1)
    taxonomies.update(connection, entry.pk, revision=entry.revision)
    details = defaultdict(list, {"": [headline]} if headline else {})
    for change in changes:
        details[change.id].append(change.detail)
    summaries = {id_: ". ".join(each) for id_, each in details.items()}
    moved = {c.id for c in changes if c.kind in (ChangeKind.MOVED, ChangeKind.REINSTATED)}
    concept_edits.log(connection, entry.pk, entry.revision, actor.name, summaries, moved)
    _refile(connection, entry, old, new, changed)
    pairs = ((old.everything.get(id_), new.everything[id_]) for id_ in changed)
    # The model reads everything about a concept but its notation.
    if any(was is None or replace(was, notation=now.notation) != now for was, now in pairs):
        taggings.mark_stale(connection, entry.pk)
    return entry


def _refile(
    connection: Connection, entry: TaxonomyEntry, old: Taxonomy, new: Taxonomy, ids: Collection[str]
) -> None:
    successors, relieved = {}, set()
    for id_ in filter(old.__contains__, ids):
        was, now = old.everything[id_].merged_into, new.everything[id_].merged_into
        if now and not was:
            successors[id_] = now
        elif was and (follows := new.after_merges([was])[0]) != now:
            relieved.add(follows)
    concept_use.refile_merged(connection, entry.pk, successors)
    concept_use.refile_unmerged(connection, entry.pk, relieved)
