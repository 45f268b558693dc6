"""Stores a catalogue's subjects as reviews."""

from collections.abc import Mapping, Sequence

from tagger.domain.accounts import User
from tagger.domain.intake import IntakeReport
from tagger.domain.reviews import Decision, Source
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.services.review.disputes import dissent, settle_annotations
from tagger.services.tagging.rescoring import rescore_after_reviews
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.storage.review import reviews
from tagger.storage.review.reviews import Review
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import taggings
from tagger.storage.tagging.taggings import Tagging


def import_reviews(
    connection: Connection,
    actor: User,
    entry: TaxonomyEntry,
    taxonomy: Taxonomy,
    labels: Mapping[str, Sequence[str]],
    report: IntakeReport,
) -> None:
    """Stores labels, which are by document id, as imported reviews.

    An import never replaces a review made here or in Label Studio: a difference is queued.
    """
    by_id = taggings.by_id(connection, entry.pk, labels)
    current = reviews.by_pk(connection, [each.review_pk for each in by_id.values()])
    news = [
        tagging
        for id_, own in labels.items()
        if (tagging := by_id.get(id_))
        and _is_news(connection, taxonomy, tagging, current.get(tagging.review_pk), own)
    ]
    made = {
        each.document.pk: [
            Decision(id_, Source.IMPORTED)
            for id_ in taxonomy.most_specific(labels[each.document.id])
        ]
        for each in news
    }
    pks = reviews.add_all(
        connection, entry.pk, made, author=actor.name, revision=entry.revision, imported=True
    )
    first, disputed = {}, {}
    for tagging in news:
        key, review = tagging.document.pk, current.get(tagging.review_pk)
        if review and (review.annotation or not review.imported):
            disputed[key] = {"dispute_pk": pks[key]}
        elif review or tagging.dispute_pk:  # Label Studio's annotators may differ, or now agree
            settle_annotations(connection, taxonomy, tagging, pks[key])
        else:
            first[key] = {"review_pk": pks[key], "stale": 0}
    for changes in (first, disputed):
        taggings.update_all(connection, entry.pk, changes)
    report.reviews += len(news) - len(disputed)
    report.disputed += len(disputed)
    rescore_after_reviews(connection, entry, pks.keys() - disputed)


def _is_news(
    connection: Connection,
    taxonomy: Taxonomy,
    tagging: Tagging,
    current: Review | None,
    labels: Sequence[str],
) -> bool:
    """Says whether the labels differ from both the review that counts and the last import.

    If the catalogue has come to agree with the review, this also ends its dispute.
    """
    if current is None:
        return True
    # Moves and merges can make two sets of tags mean the same.
    meant = taxonomy.most_specific(taxonomy.after_merges(labels))
    if taxonomy.most_specific(current.labels) != meant:
        earlier = reviews.last_imported(connection, tagging)
        return not (earlier and taxonomy.most_specific(earlier.labels) == meant)
    if tagging.dispute_pk is not None:
        against = dissent(connection, taxonomy, tagging, current)
        taggings.update(connection, tagging, dispute_pk=against[-1].pk if against else None)
    return False
