"""Which documents an export takes, and the preferences that each taxonomy remembers."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import UTC, datetime

from tagger.domain.accounts import User
from tagger.domain.catalogues.matching import Matcher
from tagger.domain.catalogues.subjects import Subject
from tagger.domain.exporting import ExportChoice, ExportNotes, ExportPreferences
from tagger.domain.library import LibraryOrder, LibraryView, Shelf
from tagger.errors import InputError, NotFoundError
from tagger.services.documents.lookup import find_document
from tagger.services.home import Home
from tagger.services.library.browsing import matching_keys
from tagger.services.library.facets import list_facets
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import options
from tagger.storage.library import browsing
from tagger.storage.review import provenance

LISTED_BATCHES = 10


def preferences_of(home: Home, entry: TaxonomyEntry) -> ExportPreferences:
    with home.database.read() as connection:
        return ExportPreferences(**options.get(connection, f"export:{entry.pk}") or {})


def save_preferences(
    home: Home, actor: User, entry: TaxonomyEntry, changes: Mapping[str, str]
) -> None:
    actor.require_admin()
    tidy = {name: value.strip() for name, value in changes.items()}
    ExportPreferences(**tidy).check(load_taxonomy(home, entry))
    changed = replace(preferences_of(home, entry), **tidy)
    with home.database.write() as connection:
        options.put(connection, f"export:{entry.pk}", asdict(changed))


def tagged_keys(home: Home, entry: TaxonomyEntry, *, automatic: bool = False) -> list[int]:
    """Lists the keys of the reviewed documents and, if asked, of those with automatic tags."""
    shelves = [Shelf.REVIEWED, Shelf.AUTOMATIC] if automatic else [Shelf.REVIEWED]
    with home.database.read() as connection:
        return browsing.tagged(connection, entry.pk, shelves)


def chosen_keys(
    home: Home, entry: TaxonomyEntry, choice: ExportChoice, automatic: bool, notes: ExportNotes
) -> list[int]:
    """Lists the keys of the tagged documents that a choice takes. Notes the ids it leaves out."""
    keys = tagged_keys(home, entry, automatic=automatic)
    limits = []
    if choice.ids:
        named = {find_document(home, id_).pk: id_ for id_ in choice.ids}
        limits.append(list(named))
        for key in sorted(named.keys() - set(keys)):
            notes.add("Left out, as they are not reviewed or are in the bin.", named[key])
    if choice.branch or choice.search:
        view = LibraryView(
            choice.search, branch=_branch(home, entry, choice.branch), order=LibraryOrder.OLDEST
        )
        limits.append(matching_keys(home, entry, view))
    if choice.batch:
        limits.append(_in_batch(home, choice.batch))
    if since := choice.since:
        with home.database.read() as connection:
            limits.append(provenance.tagged_since(connection, entry.pk, _in_utc(since)))
    for allowed in map(set, limits):
        keys = [key for key in keys if key in allowed]
    return keys


def _in_utc(time: datetime) -> datetime:
    try:
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except OverflowError:
        raise InputError(f"In UTC, {time} lies outside the years 1 to 9999.") from None


def _branch(home: Home, entry: TaxonomyEntry, typed: str) -> str | None:
    taxonomy = load_taxonomy(home, entry)
    if not typed or typed in taxonomy:
        return typed or None
    if found := Matcher(taxonomy, entry.name).concept(Subject(typed)):
        return found
    raise NotFoundError(f"{typed!r} names no single concept of {entry.name}. Give its id or path.")


def _in_batch(home: Home, typed: str) -> list[int]:
    with home.database.read() as connection:
        if keys := provenance.in_batch(connection, typed):
            return keys
    newest = list_facets(home).batches[:LISTED_BATCHES]
    listed = ", ".join(f"{each.name} ({each.pk})" for each in newest)
    raise NotFoundError(f"There is no batch {typed!r}. The newest: {listed or 'none'}.")
