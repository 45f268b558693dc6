"""Hands out the documents to review, each to one desk at a time."""

from collections.abc import Collection

from tagger.domain.accounts import User
from tagger.domain.queue import QueueView
from tagger.errors import InputError
from tagger.services.home import Home
from tagger.services.review.reviews import find_tagging
from tagger.services.tagging.rescoring import HEAD_OF_QUEUE, rescore_for_desk
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.review import claims, queue
from tagger.storage.review.claims import Claim
from tagger.storage.review.queue import Queue
from tagger.storage.sql.database import Connection

REVIEWS_BETWEEN_BLIND = 4


def hand_out(
    home: Home,
    actor: User,
    entry: TaxonomyEntry,
    desk: str,
    view: QueueView,
    skipped: Collection[str] = (),
    held: str | None = None,
) -> str | None:
    """Claims the next document for the desk. That is the `held` one, while it is to be had."""
    branch = _branch(home, entry, view)
    with home.database.write() as connection:
        claimed = claims.by_document(connection, entry.pk)
        taken = [pk for pk, claim in claimed.items() if claim.desk != desk]
        whole = Queue.of(connection, entry.pk, QueueView()).without(taken, skipped)
        free = Queue.of(connection, entry.pk, view, branch).without(taken, skipped)
        head = whole.with_id(held) if held else []
        if not head and _blind_review_is_due(connection, entry, claimed):
            head = free.oldest_blind()
        head += free.head(HEAD_OF_QUEUE)
        if not head:
            claims.drop(connection, desk)
            return None
        claims.put(connection, entry.pk, head[0], Claim(desk, actor.name))
        rescore_for_desk(connection, entry, head)
        return queue.id_of(connection, head[0])


def hold(home: Home, actor: User, entry: TaxonomyEntry, desk: str, id_: str) -> str | None:
    """Claims any document, or renews the claim. If another desk has it, returns whose that is."""
    with home.database.write() as connection:
        tagging = find_tagging(connection, entry, id_)
        claim = claims.by_document(connection, entry.pk).get(tagging.document.pk)
        if claim and claim.desk != desk:
            claims.drop(connection, desk)
            return claim.holder
        claims.put(connection, entry.pk, tagging.document.pk, Claim(desk, actor.name))
        return None


def release(home: Home, desk: str) -> None:
    """Gives up the desk's claim, so that another desk can be handed its document."""
    with home.database.write() as connection:
        claims.drop(connection, desk)


def _branch(home: Home, entry: TaxonomyEntry, view: QueueView) -> set[str]:
    if view.branch is None:
        return set()
    taxonomy = load_taxonomy(home, entry)
    if concepts := taxonomy.with_descendants(taxonomy.after_merges([view.branch])):
        return concepts
    raise InputError(f"{entry.name} has no branch {view.branch!r}. Choose another.")


def _blind_review_is_due(
    connection: Connection, entry: TaxonomyEntry, claimed: Collection[int]
) -> bool:
    """Says whether the next document is to be a blind review, as none of the last few was.

    Blind reviews get a share of the reviews, since an order may never reach them.
    """
    last = queue.last_reviewed(connection, entry.pk, REVIEWS_BETWEEN_BLIND)
    enough = len(last) == REVIEWS_BETWEEN_BLIND
    return enough and not queue.any_sampled(connection, entry.pk, [*last, *claimed])
