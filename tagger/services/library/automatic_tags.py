"""Accepts proposals that nobody has read, and takes that back. Such tags never teach a model."""

from collections.abc import Sequence

from tagger.domain.accounts import User
from tagger.domain.documents import ReadState
from tagger.domain.reviews import Decision, Source
from tagger.domain.tagging.suggestions import offered
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.services.transactions import for_keys
from tagger.storage.library import browsing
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
    sampled: bool = False,
) -> bool:
    """Stores the ticks as automatic tags, if any. A `sampled` document awaits a blind review."""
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
    taggings.update(connection, tagging, automatic_pk=pk, sampled=sampled, stale=0)
    return True


def accept_proposals(
    home: Home, actor: User, entry: TaxonomyEntry, keys: Sequence[int]
) -> list[int]:
    """Stores the ticks as automatic tags. Returns the keys of the documents that had any."""
    taxonomy = load_taxonomy(home, entry)

    def accept(connection: Connection, some: list[int]) -> list[int]:
        return [
            tagging.document.pk
            for tagging in browsing.taggings_of(connection, entry.pk, some)
            if tagging.document.state is ReadState.READ
            and accept_unread(connection, actor.name, entry, taxonomy, tagging)
        ]

    return for_keys(home, keys, accept)


def withdraw_automatic(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> list[int]:
    """Sends documents back to the queue. One that was drawn for a blind review stays as it is."""

    def withdraw(connection: Connection, some: list[int]) -> list[int]:
        found = browsing.taggings_of(connection, entry.pk, some)
        automatic = [tagging for tagging in found if tagging.is_automatic]
        for tagging in automatic:
            taggings.withdraw_automatic(connection, tagging)
        return [tagging.document.pk for tagging in automatic]

    return for_keys(home, keys, withdraw)
