"""Accepts a proposal that nobody has read. Such tags never teach or evaluate a model."""

from tagger.domain.reviews import Decision, Source
from tagger.domain.tagging.suggestions import offered
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.storage.review import reviews
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import proposals, taggings


def accept_unread(
    connection: Connection,
    author: str,
    entry: TaxonomyEntry,
    taxonomy: Taxonomy,
    tagging: taggings.Tagging,
    *,
    audit: bool = False,
) -> bool:
    """Says whether there were ticks to accept. With `audit`, it stays queued for a blind review."""
    settled = tagging.review_pk or tagging.automatic_pk
    proposal = None if settled else proposals.find(connection, tagging.proposal_pk)
    if proposal is None:
        return False
    ticked = {s.id: s.confidence for s in offered(taxonomy, proposal.suggestions) if s.selected}
    made = [Decision(id_, Source.AUTOMATIC, ticked[id_]) for id_ in taxonomy.most_specific(ticked)]
    if not made:
        return False
    pk = reviews.add(
        connection,
        tagging,
        made,
        author=author,
        revision=entry.revision,
        proposal_pk=proposal.pk,
        automatic=True,
    )
    taggings.update(connection, tagging, automatic_pk=pk, audit=audit, stale=0)
    return True
