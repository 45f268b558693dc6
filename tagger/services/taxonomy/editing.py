"""Edits a taxonomy's concepts."""

from dataclasses import dataclass, replace

from tagger.domain.accounts import User
from tagger.domain.taxonomy.changes import Change, ChangeKind, changes_between
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.taxonomy.edits import Add, Edit
from tagger.errors import ConflictError
from tagger.services.home import Home
from tagger.services.taxonomy import revisions
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.sql.database import Connection
from tagger.storage.taxonomy import concept_edits, concept_use, taxonomies


@dataclass(frozen=True)
class Edited:
    """What an edit did: its concept's id, the revision that it led to, and its changes."""

    concept: str
    revision: int
    changes: list[Change]


@dataclass(frozen=True)
class Effect:
    """What an edit would change, for its preview."""

    counts: dict[ChangeKind, int]  # of concepts
    use: concept_use.ConceptUse  # of the concepts that are retired or merged


def preview_edit(home: Home, actor: User, entry: TaxonomyEntry, edit: Edit) -> Effect:
    actor.require_admin()
    old = load_taxonomy(home, entry)
    changed = edit.apply(old)
    changes = changes_between(old, old.changed(changed), (each.id for each in changed))
    # Concepts that were merged earlier only follow their target.
    told = [
        each for each in changes if each.kind is ChangeKind.REINSTATED or each.id not in old.retired
    ]
    counts = {kind: len({each.id for each in told if each.kind is kind}) for kind in ChangeKind}
    with home.database.read() as connection:
        going = [each.id for each in changed if each.retired]
        return Effect(counts, concept_use.of_any(connection, entry.pk, going))


def edit_concept(
    home: Home, actor: User, entry: TaxonomyEntry, edit: Edit, seen: int | None = None
) -> Edited:
    """Applies an edit to the taxonomy, as a new revision.

    `seen` is the revision that the admin saw. If given, a later change to the concept is a
    conflict.
    """
    actor.require_admin()
    load_taxonomy(home, entry)  # before the lock is taken
    with home.database.write() as connection:
        entry = revisions.current(connection, entry)
        if seen is not None and not isinstance(edit, Add):
            _refuse_overwriting(connection, entry, edit.id, seen)
        old = load_taxonomy(home, entry)
        edited, new = store(connection, actor, entry, old, edit.apply(old))
    revisions.remember(home, replace(entry, revision=edited.revision), new)
    return edited


def _refuse_overwriting(connection: Connection, entry: TaxonomyEntry, id_: str, seen: int) -> None:
    for last in concept_edits.history(connection, entry.pk, id_, 1):
        if last.revision > seen:
            raise ConflictError(
                f"{last.author} changed this concept first: {last.summary}. Yours was not saved."
            )


def store(
    connection: Connection, actor: User, entry: TaxonomyEntry, old: Taxonomy, made: list[Concept]
) -> tuple[Edited, Taxonomy]:
    """Writes what an edit made of the `old` concepts, which are those of the current revision."""
    changed = {
        each.id: each if each.id in old else replace(each, since=entry.revision + 1)
        for each in made
        if each != old.everything.get(each.id)
    }
    new = old.changed(changed.values())
    if not (changes := changes_between(old, new, changed)):
        return Edited(made[0].id, entry.revision, []), old
    before = {id_: old.everything.get(id_) for id_ in changed}
    concept_edits.keep_released(connection, entry.pk, before)
    taxonomies.update_concepts(connection, entry.pk, changed.values(), len(old.everything))
    entry = revisions.raise_revision(connection, actor, entry, old, new, changed, changes)
    return Edited(made[0].id, entry.revision, changes), new
