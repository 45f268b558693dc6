"""Deletes taxonomies, and leaves others room to write meanwhile."""

from tagger.domain.accounts import User
from tagger.domain.jobs import TRAINING_QUEUE
from tagger.errors import ConflictError, InputError
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.services.transactions import in_turns
from tagger.storage import jobs
from tagger.storage.taxonomy import removal


def delete_taxonomy(home: Home, actor: User, entry: TaxonomyEntry, typed_name: str) -> None:
    """Deletes a taxonomy with its reviews, proposals and history of models. The documents stay."""
    actor.require_admin()
    if typed_name != entry.name:
        raise InputError(f"Type the name {entry.name} to confirm.")
    with home.database.write() as connection:
        if jobs.under_way(connection, entry.pk, TRAINING_QUEUE):
            raise ConflictError("A model is being trained for it. Wait for that, or cancel it.")
        removal.mark_deleted(connection, entry.pk)
    finish_deletions(home)


def finish_deletions(home: Home) -> None:
    """Removes the rows of deleted taxonomies, also where a process was killed half way."""
    in_turns(home, removal.remove_some)
