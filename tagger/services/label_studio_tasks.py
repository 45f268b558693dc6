"""Documents as Label Studio's tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tagger.domain.documents import KEPT, Text
from tagger.domain.taxonomy import Taxonomy
from tagger.formats.label_studio import tasks
from tagger.formats.label_studio.tree import Json
from tagger.services.home import Home
from tagger.services.library import LOADED_AT_ONCE
from tagger.services.standing import Origin, standings
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import browsing, documents, proposals, reviews
from tagger.storage.database import Connection
from tagger.storage.taggings import Tagging


@dataclass(frozen=True)
class Outgoing:
    tagging: Tagging
    review: reviews.Review | None
    task: Json


def outgoing(
    connection: Connection, taxonomy: Taxonomy, found: Sequence[Tagging]
) -> list[Outgoing]:
    """Only a review is an annotation. Documents in the bin are passed over."""
    found = [each for each in found if each.document.state in KEPT]
    current = reviews.by_pk(connection, [each.review_pk for each in found])
    made = []
    for tagging, standing in zip(found, standings(connection, taxonomy, found), strict=True):
        document, review = tagging.document, current.get(tagging.review_pk)
        proposal = standing.proposal_pk and proposals.find(connection, standing.proposal_pk)
        text = documents.text(connection, document)
        title = text.title or document.name
        task = tasks.task(
            document.id,
            Text(title, text.body or title),
            tasks.confidences(taxonomy, proposal.suggestions) if proposal else "",
            review.author if review else "",
            tagging.review_pk,
        )
        if review:
            task["annotations"] = [tasks.annotation(taxonomy, standing.tags, review.pk)]
        if proposal:
            automatic = standing.tags if standing.origin is Origin.AUTOMATIC else None
            task["predictions"] = [
                tasks.prediction(taxonomy, proposal.suggestions, proposal.model_version, automatic)
            ]
        made.append(Outgoing(tagging, review, task))
    return made


def label_studio_tasks(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> Iterator[Json]:
    """Holds no transaction while the caller works on a task."""
    taxonomy = load_taxonomy(home, entry)
    for start in range(0, len(keys), LOADED_AT_ONCE):
        with home.database.read() as connection:
            found = browsing.taggings_of(connection, entry.pk, keys[start : start + LOADED_AT_ONCE])
            batch = outgoing(connection, taxonomy, found)
        yield from (each.task for each in batch)
