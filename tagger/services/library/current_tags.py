"""The tags that a document stands under, and who gave them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from tagger.domain.tagging.suggestions import offered
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.storage.review import reviews
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import proposals
from tagger.storage.tagging.taggings import Tagging


class TagOrigin(StrEnum):
    REVIEWED = "reviewed"
    AUTOMATIC = "automatic"
    PROPOSED = "proposed"
    HIDDEN = "hidden"  # it awaits a blind review
    NONE = "none"


@dataclass(frozen=True)
class CurrentTags:
    origin: TagOrigin
    tags: tuple[str, ...] = ()  # the most specific in today's hierarchy
    proposal_pk: int | None = None  # that the tags answered, or come from


def current_tags_of(
    connection: Connection, taxonomy: Taxonomy, found: Sequence[Tagging]
) -> list[CurrentTags]:
    settled = reviews.by_pk(connection, [each.review_pk or each.automatic_pk for each in found])

    def of(tagging: Tagging) -> CurrentTags:
        if tagging.is_blind:
            return CurrentTags(TagOrigin.HIDDEN)
        if review := settled.get(tagging.review_pk or tagging.automatic_pk):
            origin = TagOrigin.AUTOMATIC if review.automatic else TagOrigin.REVIEWED
            ids, proposal_pk = list(review.labels), review.proposal_pk
        elif proposal := proposals.find(connection, tagging.proposal_pk):
            ids = [each.id for each in offered(taxonomy, proposal.suggestions) if each.selected]
            origin, proposal_pk = TagOrigin.PROPOSED, proposal.pk
        else:
            return CurrentTags(TagOrigin.NONE)
        tags = taxonomy.most_specific(ids)
        return CurrentTags(origin, tuple(tags), proposal_pk)

    return list(map(of, found))
