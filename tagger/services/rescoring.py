"""Decides which waiting documents are scored again after reviews, and when."""

from collections.abc import Collection
from datetime import timedelta

from tagger.services.home import Home
from tagger.services.models import find_model
from tagger.services.taxonomies import TaxonomyEntry, list_taxonomies
from tagger.storage import copies, reviews, sweeps, taggings
from tagger.storage.database import Connection
from tagger.storage.schema.base import now

HEAD_OF_QUEUE = 8

# A sweep scores all waiting documents again and stores a proposal for each, so it is rationed.
PAUSE = timedelta(minutes=5)
REST_PER_DOCUMENT = timedelta(seconds=2)  # from one sweep to the next that follows a pause
FEWEST_NEW_REVIEWS = 20  # for a sweep without a pause
MOST_DOCUMENTS_PER_REVIEW = 100  # likewise


def rescore_after_reviews(
    connection: Connection, entry: TaxonomyEntry, reviewed_pks: Collection[int]
) -> None:
    """Puts the head of the queue and the reviewed documents' near copies ahead of any backlog."""
    head = taggings.head_of_queue(connection, entry.pk, HEAD_OF_QUEUE) if reviewed_pks else []
    if head:
        # A reviewer who skipped the head goes on from the document just reviewed.
        head += taggings.head_of_queue(connection, entry.pk, HEAD_OF_QUEUE, max(reviewed_pks))
        near = {pk for each in reviewed_pks for pk in copies.near_copies(connection, each)}
        taggings.mark_urgent(connection, entry.pk, near.union(head))


def start_due_sweeps(home: Home) -> None:
    for entry in list_taxonomies(home):
        with home.database.read() as connection:
            due = _sweep_is_due(connection, entry)
        # A published method learns nothing from reviews until it is trained again.
        if due and find_model(home, entry).method.uses_quick_stage:
            with home.database.write() as connection:
                taggings.mark_stale(connection, entry.pk)


def _sweep_is_due(connection: Connection, entry: TaxonomyEntry) -> bool:
    last = sweeps.latest(connection, entry.pk)
    new = reviews.count_since(connection, entry.pk, last.last_review_pk if last else 0)
    # Starting over before the last sweep has ended could starve the end of the queue.
    if not new or taggings.has_backlog(connection, entry.pk):
        return False
    waiting = taggings.count_unreviewed(connection, entry.pk)
    older = reviews.count_since(connection, entry.pk, 0) - new
    doubled = new >= max(older, FEWEST_NEW_REVIEWS, waiting / MOST_DOCUMENTS_PER_REVIEW)
    paused = now() - reviews.newest_time(connection, entry.pk) >= PAUSE
    rested = last is None or now() - last.started >= waiting * REST_PER_DOCUMENT
    return doubled or (paused and rested)
