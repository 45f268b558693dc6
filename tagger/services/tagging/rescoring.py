"""Decides which waiting documents are scored again after reviews, and when."""

from collections.abc import Collection
from datetime import timedelta

from tagger.domain.queue import QueueView
from tagger.services.home import Home
from tagger.services.tagging.versions import find_model
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies
from tagger.storage.documents import copies
from tagger.storage.review import claims, queue, reviews
from tagger.storage.review.queue import Queue
from tagger.storage.schema.base import now
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import sweeps, taggings

HEAD_OF_QUEUE = 8

# A sweep scores all waiting documents again and stores a proposal for each, so it is rationed.
PAUSE = timedelta(minutes=5)
REST_PER_DOCUMENT = timedelta(seconds=2)  # from one sweep to the next that follows a pause
FEWEST_NEW_REVIEWS = 20  # for a sweep without a pause
MOST_DOCUMENTS_PER_REVIEW = 100  # likewise


def rescore_after_reviews(
    connection: Connection, entry: TaxonomyEntry, reviewed_pks: Collection[int]
) -> None:
    """Puts the near copies of reviewed documents ahead of any backlog.

    If no desk is open, it puts the queue's head there too. An open desk has a head of its own, and
    asks for it with its next document.
    """
    if not (reviewed_pks and taggings.any_waiting(connection, entry.pk)):
        return
    urgent = set[int]().union(*copies.near_copies(connection, reviewed_pks).values())
    if not claims.by_document(connection, entry.pk):
        urgent.update(Queue.of(connection, entry.pk, QueueView()).head(HEAD_OF_QUEUE))
    taggings.mark_urgent(connection, entry.pk, urgent)


def rescore_for_desk(connection: Connection, entry: TaxonomyEntry, head: Collection[int]) -> None:
    """Puts what a desk gets next ahead of any backlog, unless its proposal is up to date."""
    taggings.mark_urgent(connection, entry.pk, queue.outdated(connection, entry.pk, head))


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
