"""The worker's side of automatic acceptance: keeping to a promise, and ending a broken one."""

from itertools import islice
from random import Random

from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.services.auto_accept.policy import (
    MOST_AWAITED,
    blind_agreement,
    is_broken,
    possible_promises,
)
from tagger.services.home import Home
from tagger.services.library.automatic_tags import accept_unread
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies
from tagger.services.transactions import in_turns
from tagger.storage import auto_accept
from tagger.storage.auto_accept import Promise, PromiseState
from tagger.storage.review import claims
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import proposals
from tagger.storage.tagging.taggings import Tagging
from tagger.storage.taxonomy import taxonomies

AUTHOR = "(automatic acceptance)"
AT_ONCE = 25


def keep_promises(home: Home) -> None:
    """Accepts the proposals that each promise allows, and ends a promise that is broken."""
    for entry in list_taxonomies(home):
        with home.database.read() as connection:
            promise = auto_accept.in_force(connection, entry.pk)
            if promise is None:
                continue
            room = _room(connection, entry)
        if is_broken(promise, blind_agreement(home, entry, promise)):
            with home.database.write() as connection:
                if auto_accept.in_force(connection, entry.pk) == promise:
                    auto_accept.end(connection, entry.pk, PromiseState.BROKEN)
        elif room > 0:
            _accept(home, entry, promise)


def _room(connection: Connection, entry: TaxonomyEntry) -> int:
    """Counts how many more blind reviews may be awaited."""
    return MOST_AWAITED - auto_accept.count_awaited(connection, entry.pk)


def _accept(home: Home, entry: TaxonomyEntry, promise: Promise) -> None:
    possible = possible_promises(home, entry)
    if possible is None or (cut := possible.cut_for(promise.precision)) is None:
        return
    ratings = possible.basis.ratings
    taxonomy, reviewed = ratings.taxonomy, max(each.revision for each, _ in ratings.documents)
    measured = min(reviewed, possible.basis.measurement.revision)
    with home.database.read() as connection:
        waiting = iter(auto_accept.keys_certain_enough(connection, entry, cut.certainty))

    def step(connection: Connection) -> bool:
        some, room = list(islice(waiting, AT_ONCE)), _room(connection, entry)
        if not some or room <= 0 or not _holds(connection, entry, promise):
            return False
        on_desks = claims.by_document(connection, entry.pk)
        free = [pk for pk in some if pk not in on_desks]
        for tagging in auto_accept.acceptable(connection, entry, cut.certainty, free):
            if room > 0 and _is_covered(connection, taxonomy, measured, tagging):
                # Seeded, so that a repeated run draws the same sample.
                sampled = (
                    Random(f"{promise.pk} {tagging.document.id}").random() < promise.sample / 100
                )
                if accept_unread(connection, AUTHOR, entry, taxonomy, tagging, sampled=sampled):
                    auto_accept.record(connection, promise, tagging, sampled)
                    room -= sampled
        return True

    in_turns(home, step)


def _holds(connection: Connection, entry: TaxonomyEntry, promise: Promise) -> bool:
    """Says whether the model, the taxonomy and the promise are still those that gave the cut."""
    same_promise = auto_accept.in_force(connection, entry.pk) == promise
    return same_promise and entry in taxonomies.entries(connection)


def _is_covered(
    connection: Connection, taxonomy: Taxonomy, measured: int, tagging: Tagging
) -> bool:
    """Says whether the held-out reviews cover every concept that the proposal ticks.

    They say nothing about a concept that is newer than all of them.
    """
    proposal = proposals.find(connection, tagging.proposal_pk)
    return proposal is not None and all(
        tag.id in taxonomy.concepts and taxonomy.concepts[tag.id].since <= measured
        for tag in proposal.suggestions
        if tag.selected
    )
