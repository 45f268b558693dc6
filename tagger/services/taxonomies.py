"""Imports taxonomies and finds them."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePath

from tagger.domain.accounts import User
from tagger.domain.taxonomy import Concept, Taxonomy
from tagger.errors import InputError, NotFoundError
from tagger.services.home import Home
from tagger.storage import taggings, taxonomies
from tagger.storage.taxonomies import TaxonomyEntry as TaxonomyEntry

MAX_WARNINGS = 10
_NOT_IN_NAMES = re.compile(r"[^\w.-]+")


@dataclass(frozen=True)
class ImportReport:
    name: str
    summary: str
    warnings: list[str]


def list_taxonomies(home: Home) -> list[TaxonomyEntry]:
    with home.database.read() as connection:
        return taxonomies.entries(connection)


def find_taxonomy(home: Home, name: str | None = None) -> TaxonomyEntry:
    """The name is needed only when the home has several."""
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


def load_taxonomy(home: Home, entry: TaxonomyEntry) -> Taxonomy:
    return _load(home, entry.pk, entry.revision)


@lru_cache(maxsize=8)
def _load(home: Home, pk: int, revision: int) -> Taxonomy:
    with home.database.read() as connection:
        return taxonomies.load(connection, pk)


def import_taxonomy(
    home: Home, actor: User, file_name: str, content: bytes, name: str | None = None
) -> ImportReport:
    """Under a name that is taken, the file is a new release of that taxonomy."""
    from tagger.formats.taxonomies import read_taxonomy  # its parsers are slow to import

    actor.require_admin()
    if name and (_NOT_IN_NAMES.search(name) or len(name) > 80):
        raise InputError("A taxonomy's name has up to 80 letters, digits or the signs . - _")
    chosen = name or _NOT_IN_NAMES.sub("-", PurePath(file_name).stem)[:80]
    new = read_taxonomy(file_name, content)
    concepts = [*new.concepts.values(), *new.retired.values()]
    summary = f"{len(new.concepts):,} concepts"
    with home.database.write() as connection:
        known = {entry.name.casefold(): entry for entry in taxonomies.entries(connection)}
        if (entry := known.get(chosen.casefold())) is None:
            entry = taxonomies.create(connection, chosen)
            taxonomies.put_concepts(connection, entry.pk, entry.revision, concepts)
        else:
            old = taxonomies.load(connection, entry.pk)
            retired = old.concepts.keys() - new.concepts.keys()
            if not name:
                _refuse_another_tree(entry.name, old, new)
            added = new.concepts.keys() - old.concepts.keys()
            summary += f" ({len(added):,} new, {len(retired):,} retired)"
            concepts = _carried_over(old, concepts, entry.revision + 1)
            taxonomies.put_concepts(connection, entry.pk, entry.revision + 1, concepts)
            taggings.mark_stale(connection, entry.pk)
    warnings = new.warnings[:MAX_WARNINGS]
    if more := len(new.warnings) - len(warnings):
        warnings.append(f"{more:,} more warnings are not shown.")
    return ImportReport(entry.name, summary, warnings)


def _refuse_another_tree(name: str, old: Taxonomy, new: Taxonomy) -> None:
    """Two trees can share a file name, and ids such as 1, 2, 3, and yet mean other things."""
    changed = sum(
        id_ not in new.concepts
        or concept.label.casefold() not in map(str.casefold, new.concepts[id_].names)
        for id_, concept in old.concepts.items()
    )
    if 2 * changed > len(old.concepts):
        raise InputError(
            f"It would retire or rename {changed:,} of the {len(old.concepts):,} concepts of "
            f"{name}. Give that name to confirm, or another to keep both."
        )


def _carried_over(old: Taxonomy, new: list[Concept], revision: int) -> list[Concept]:
    """Concepts that a release drops are retired, never deleted, because reviews name them."""
    before = old.concepts | old.retired
    kept = [replace(c, since=before.pop(c.id).since if c.id in before else revision) for c in new]
    return kept + [replace(concept, retired=True) for concept in before.values()]
