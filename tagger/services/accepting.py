"""The worker's side of automatic acceptance: keeping to a promise, and ending a broken one."""

from random import Random

from tagger.domain.taxonomy import Taxonomy
from tagger.services.acceptance import A_TRANSACTION, MOST_AWAITED, blind_agreement, outlook_of
from tagger.services.automatic import accept_unread
from tagger.services.home import Home
from tagger.services.taxonomies import TaxonomyEntry, list_taxonomies
from tagger.storage import claims, promises, proposals, taxonomies
from tagger.storage.database import Connection
from tagger.storage.promises import Promise, PromiseState
from tagger.storage.taggings import Tagging

AUTHOR = "(automatic acceptance)"


def keep_promises(home: Home) -> None:
    for entry in list_taxonomies(home):
        with home.database.read() as connection:
            promise = promises.in_force(connection, entry.pk)
        if promise is None:
            continue
        if 100 * blind_agreement(home, entry, promise).precision.high >= promise.precision:
            _accept(home, entry, promise)
            continue
        with home.database.write() as connection:
            if promises.in_force(connection, entry.pk) == promise:
                promises.end(connection, entry.pk, PromiseState.BROKEN)


def _accept(home: Home, entry: TaxonomyEntry, promise: Promise) -> None:
    outlook = outlook_of(home, entry)
    if outlook is None or (cut := outlook.cut_for(promise.precision)) is None:
        return
    ratings = outlook.basis.ratings
    taxonomy, measured = ratings.taxonomy, max(each.revision for each, _ in ratings.documents)
    with home.database.read() as connection:
        pks = promises.certain(connection, entry, cut.certainty)
    for start in range(0, len(pks), A_TRANSACTION):
        with home.database.write() as connection:
            room = MOST_AWAITED - promises.count_awaited(connection, entry.pk)
            if room <= 0 or not _holds(connection, entry, promise):
                return
            on_desks = claims.by_document(connection, entry.pk)
            free = [pk for pk in pks[start : start + A_TRANSACTION] if pk not in on_desks]
            for tagging in promises.still_certain(connection, entry, cut.certainty, free):
                if room > 0 and _is_covered(connection, taxonomy, measured, tagging):
                    # Seeded, so that a repeated run draws the same sample.
                    chance = Random(f"{promise.pk} {tagging.document.id}")
                    audit = chance.randrange(100) < promise.sample
                    if accept_unread(connection, AUTHOR, entry, taxonomy, tagging, audit=audit):
                        promises.record(connection, promise, tagging, audit)
                        room -= audit


def _holds(connection: Connection, entry: TaxonomyEntry, promise: Promise) -> bool:
    """Whether the model, the taxonomy and the promise are still those that gave the cut."""
    same_promise = promises.in_force(connection, entry.pk) == promise
    return same_promise and entry in taxonomies.entries(connection)


def _is_covered(
    connection: Connection, taxonomy: Taxonomy, measured: int, tagging: Tagging
) -> bool:
    """The held-out reviews say nothing about a concept that is newer than all of them."""
    proposal = proposals.find(connection, tagging.proposal_pk)
    return proposal is not None and all(
        tag.id in taxonomy.concepts and taxonomy.concepts[tag.id].since <= measured
        for tag in proposal.suggestions
        if tag.selected
    )
