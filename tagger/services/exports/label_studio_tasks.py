"""Turns documents into Label Studio's tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from tagger.domain.documents import KEPT, Text
from tagger.domain.tagging.suggestions import offered
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.formats.label_studio import tasks
from tagger.formats.label_studio.tree import Json
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.services.transactions import LOADED_AT_ONCE
from tagger.storage import label_studio
from tagger.storage.documents import documents
from tagger.storage.library import browsing
from tagger.storage.review import reviews
from tagger.storage.sql.database import Connection
from tagger.storage.tagging.taggings import Tagging


@dataclass(frozen=True)
class OutgoingTask:
    """A task as Tagger would send it, with the tagging and the review that it was made from."""

    tagging: Tagging
    review: reviews.Review | None
    task: Json


def outgoing_tasks(
    connection: Connection, taxonomy: Taxonomy, found: Sequence[Tagging], *, automatic: bool = True
) -> list[OutgoingTask]:
    """Makes a task of each document outside the bin. Only a review becomes an annotation."""
    found = [each for each in found if each.document.state in KEPT]
    settled = reviews.by_pk(connection, [each.review_pk or each.automatic_pk for each in found])
    tags = [None if t.is_blind else settled.get(t.review_pk or t.automatic_pk) for t in found]
    # Tags go with the proposal that they answered. A blind review must see none.
    shown = [
        given.proposal_pk if given else None if tagging.is_blind else tagging.proposal_pk
        for tagging, given in zip(found, tags, strict=True)
    ]
    proposals = label_studio.bare_proposals(connection, shown)
    bodies = documents.bodies(connection, [each.document.pk for each in found])
    made = []
    for tagging, given, proposal_pk in zip(found, tags, shown, strict=True):
        document, review = tagging.document, given if tagging.review_pk else None
        labels = taxonomy.most_specific(given.labels) if given else None
        version, stored = proposals.get(proposal_pk, (None, []))
        suggestions, title = offered(taxonomy, stored), document.title or document.name
        task = tasks.task(
            document.id,
            document.pk,
            Text(title, bodies.get(document.pk) or title),
            tasks.confidences(taxonomy, suggestions),
            review.author if review else "",
            tagging.review_pk,
        )
        if review:
            task["annotations"] = [tasks.annotation(taxonomy, labels or (), review.pk)]
        unread = None if review else labels
        if version is not None and (automatic or unread is None):
            task["predictions"] = [tasks.prediction(taxonomy, suggestions, version, unread)]
        made.append(OutgoingTask(tagging, review, task))
    return made


def label_studio_tasks(
    home: Home, entry: TaxonomyEntry, keys: Sequence[int], *, automatic: bool = True
) -> Iterator[Json]:
    """Yields the documents' tasks, and holds no transaction while the caller works on one."""
    taxonomy = load_taxonomy(home, entry)
    for some in batched(keys, LOADED_AT_ONCE):
        with home.database.read() as connection:
            found = browsing.taggings_of(connection, entry.pk, some)
            batch = outgoing_tasks(connection, taxonomy, found, automatic=automatic)
        yield from (each.task for each in batch)
