"""Finds, imports and renames taxonomies."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from tagger.domain.accounts import User
from tagger.domain.taxonomy.changes import Change, ChangeKind
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.domain.taxonomy.releases import Release
from tagger.errors import ConflictError, InputError, NotFoundError
from tagger.isolation.pool import READERS
from tagger.services.home import Home
from tagger.services.taxonomy import revisions
from tagger.services.taxonomy.revisions import load_taxonomy as load_taxonomy
from tagger.storage.sql.database import Connection
from tagger.storage.taxonomy import concept_edits, concept_use, taxonomies
from tagger.storage.taxonomy.taxonomies import TaxonomyEntry as TaxonomyEntry

MAX_WARNINGS = 10
MAX_NAME = 80
_NOT_IN_NAMES = re.compile(r"[^\w.-]+")
_READER = "tagger.formats.taxonomies.reading:read_taxonomy"


@dataclass(frozen=True)
class ImportReport:
    name: str
    summary: str
    warnings: list[str]
    follows: int = 0  # the revision that a release is applied to; 0 for a first import
    changes: Sequence[Change] = ()
    reviews: dict[str, int] = field(default_factory=dict)  # of each concept that is retired


def list_taxonomies(home: Home) -> list[TaxonomyEntry]:
    with home.database.read() as connection:
        return taxonomies.entries(connection)


def find_taxonomy(home: Home, name: str | None = None) -> TaxonomyEntry:
    """Finds a taxonomy by its name, which is needed only when the home has several."""
    entries = list_taxonomies(home)
    matches = [entry for entry in entries if not name or entry.name.casefold() == name.casefold()]
    if len(matches) == 1:
        return matches[0]
    if not entries:
        raise NotFoundError("There is no taxonomy yet. Import one with 'tagger taxonomy import'.")
    names = ", ".join(entry.name for entry in entries)
    if name:
        raise NotFoundError(f"There is no taxonomy named {name}. This home has: {names}.")
    raise InputError(
        f"This home has several taxonomies: {names}. "
        "Choose one with --taxonomy NAME, or ?taxonomy=NAME over HTTP."
    )


def find_taxonomy_if_any(home: Home, name: str | None) -> TaxonomyEntry | None:
    return find_taxonomy(home, name) if name or list_taxonomies(home) else None


def import_taxonomy(
    home: Home,
    actor: User,
    file_name: str,
    content: bytes,
    name: str | None = None,
    *,
    dry_run: bool = False,
    follows: int | None = None,
) -> ImportReport:
    """Imports a file as a new taxonomy or, under a name that is taken, as a new release of that.

    `follows` is that of a dry run's report. If given, any other revision is a conflict.
    """
    actor.require_admin()
    chosen = _checked(name) if name else _name_after(file_name)
    earlier = {}
    with home.database.read() as connection:
        if entry := _named(connection, chosen, follows):
            old = taxonomies.load(connection, entry.pk)
            released = concept_edits.released(connection, entry.pk)
            earlier = {
                i: each.parents for i, each in {**old.everything, **released}.items() if each
            }
    new: Taxonomy = READERS.call(_READER, file_name, content, earlier)
    warnings = new.warnings[:MAX_WARNINGS]
    if more := len(new.warnings) - len(warnings):
        warnings.append(f"{more:,} more warnings are not shown.")
    report = ImportReport(chosen, f"{len(new.concepts):,} concepts", warnings)
    if entry:
        release = Release(old, released, new, entry.revision + 1)
        with home.database.read() as connection:
            report = _report_release(connection, entry, release, report, confirmed=bool(name))
    if dry_run:
        return report
    headline = f"Imported {PurePath(file_name).name}: {report.summary}"
    with home.database.write() as connection:
        if entry := _named(connection, chosen, report.follows):
            _store_release(connection, actor, entry, old, release, headline)
        else:
            entry = taxonomies.create(connection, chosen)
            taxonomies.put_concepts(connection, entry.pk, new.everything.values())
            concept_edits.log(connection, entry.pk, entry.revision, actor.name, {"": headline})
    return report


def rename_taxonomy(home: Home, actor: User, entry: TaxonomyEntry, name: str) -> None:
    actor.require_admin()
    with home.database.write() as connection:
        if revisions.current(connection, entry).name.casefold() != _checked(name).casefold():
            _named(connection, name, 0)
        taxonomies.update(connection, entry.pk, name=name)


def _name_after(file_name: str) -> str:
    unpacked = re.sub(r"(?i)(\.[a-z]+)\.(gz|zip)$", r"\1", file_name)
    return _NOT_IN_NAMES.sub("-", PurePath(unpacked).stem)[:MAX_NAME]


def _checked(name: str) -> str:
    if _NOT_IN_NAMES.search(name) or not 0 < len(name) <= MAX_NAME:
        raise InputError(f"A taxonomy's name has 1 to {MAX_NAME} letters, digits or signs . - _")
    return name


def _named(connection: Connection, name: str, revision: int | None) -> TaxonomyEntry | None:
    """Finds a taxonomy by name. It must be at `revision`, if given. With 0, it must not exist."""
    entries = taxonomies.entries(connection)
    entry = next((each for each in entries if each.name.casefold() == name.casefold()), None)
    if entry and revision == 0:
        raise ConflictError(f"There is already a taxonomy named {entry.name}. Give another name.")
    if revision and not (entry and entry.revision == revision):
        raise ConflictError(f"{name} was changed meanwhile, so nothing was imported. Try again.")
    return entry


def _report_release(
    connection: Connection,
    entry: TaxonomyEntry,
    release: Release,
    of_file: ImportReport,
    *,
    confirmed: bool,
) -> ImportReport:
    warnings, (replaced, total) = of_file.warnings, release.count_replaced()
    # Two trees can share a file name, and ids such as 1, 2, 3, and yet mean other things.
    if 2 * replaced > total:
        sweeping = f"retire or rename {replaced:,} of the {total:,} concepts of {entry.name}"
        if not confirmed:
            raise InputError(
                f"It would {sweeping}. Give that name to confirm, or another to keep both."
            )
        warnings = [f"This may be another tree: its contents {sweeping}.", *warnings]
    counts = Counter(kind for kind, _ in {(each.kind, each.id) for each in release.changes})
    parts = [
        f"{counts.pop(ChangeKind.ADDED, 0):,} new",
        f"{counts.pop(ChangeKind.RETIRED, 0):,} retired",
    ]
    conflicts = counts.pop(ChangeKind.CONFLICT, 0)
    parts += [f"{counts[kind]:,} {kind}" for kind in ChangeKind if counts[kind]]
    parts += [f"{conflicts:,} in conflict with edits made here"] if conflicts else []
    summary = f"{len(release.taxonomy.concepts):,} concepts ({', '.join(parts)})"
    going = [
        each.id for each in release.changes if each.kind in (ChangeKind.RETIRED, ChangeKind.MERGED)
    ]
    reviews = dict.fromkeys(going, 0) | concept_use.reviews_of_each(connection, entry.pk, going)
    order = list(ChangeKind)
    changes = sorted(release.changes, key=lambda c: (order.index(c.kind), -reviews.get(c.id, 0)))
    return ImportReport(entry.name, summary, warnings, entry.revision, changes, reviews)


def _store_release(
    connection: Connection,
    actor: User,
    entry: TaxonomyEntry,
    old: Taxonomy,
    release: Release,
    headline: str,
) -> None:
    new = release.taxonomy
    taxonomies.put_concepts(connection, entry.pk, new.everything.values())
    concept_edits.replace_released(connection, entry.pk, release.released)
    changed = [id_ for id_, each in new.everything.items() if each != old.everything.get(id_)]
    revisions.raise_revision(connection, actor, entry, old, new, changed, release.changes, headline)
