"""Which imports and pulled annotations differ from the review that counts."""

from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.storage.review import reviews
from tagger.storage.review.reviews import Review
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import taggings
from tagger.storage.tagging.taggings import Tagging


def _supports(taxonomy: Taxonomy, voice: Review, review: Review) -> bool:
    """Says whether an annotation's review, the `voice`, agrees with another review.

    A voice has no view on concepts that were added after it.
    """
    said, counted = (taxonomy.with_ancestors(each.labels) for each in (voice, review))
    lacking = (taxonomy.concepts[id_] for id_ in counted - said)
    return said <= counted and all(each.since > voice.revision for each in lacking)


def _voices(connection: Connection, tagging: Tagging) -> list[Review]:
    """Lists what each annotation last said, oldest first, unless a reviewer here decided since."""
    pulled = reviews.pulled(connection, tagging)
    settled = reviews.last_made_here(connection, tagging) if pulled else 0
    return sorted((each for each in pulled.values() if each.pk > settled), key=lambda each: each.pk)


def dissent(
    connection: Connection, taxonomy: Taxonomy, tagging: Tagging, review: Review | None
) -> list[Review]:
    """Lists the unsettled annotations that differ from the review, or all if there is none."""
    voices = _voices(connection, tagging)
    return [each for each in voices if not (review and _supports(taxonomy, each, review))]


def open_disputes(connection: Connection, taxonomy: Taxonomy, tagging: Tagging) -> list[Review]:
    """Lists the imports and annotations that dispute the review, with the tagging's own last."""
    if tagging.dispute_pk is None:
        return []
    found = reviews.by_pk(connection, [tagging.review_pk, tagging.dispute_pk])
    others = dissent(connection, taxonomy, tagging, found.get(tagging.review_pk))
    return [*(each for each in others if each.pk != tagging.dispute_pk), found[tagging.dispute_pk]]


def settle_annotations(
    connection: Connection, taxonomy: Taxonomy, tagging: Tagging, successor_pk: int | None
) -> bool:
    """Decides which review counts after a pull or an import, and says if annotations disagree.

    If they do, the document goes to the queue. The successor takes the review's place. Without a
    review, an annotation counts if all others support it.
    """
    found = reviews.by_pk(connection, [successor_pk or tagging.review_pk, tagging.dispute_pk])
    review = found.get(successor_pk or tagging.review_pk)
    if review is None:
        voices = _voices(connection, tagging)
        agreed = (one for one in voices if all(_supports(taxonomy, each, one) for each in voices))
        review = next(agreed, None)
    if review and review.pk != tagging.review_pk:
        taggings.update(connection, tagging, review_pk=review.pk, stale=0)
    against, dispute = dissent(connection, taxonomy, tagging, review), found.get(tagging.dispute_pk)
    if dispute is None or dispute.annotation:  # a catalogue's dispute stays open
        taggings.update(connection, tagging, dispute_pk=against[-1].pk if against else None)
    return bool(against)
