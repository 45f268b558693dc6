"""The live model's ratings of held-out reviews, on which every figure about it rests."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagger.domain.documents import Text
from tagger.domain.reviews import Example, Side
from tagger.domain.tagging.ticking import Rated, TickingRule
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.model.evaluation.diagnosis import Ratings
from tagger.services.home import Home
from tagger.services.tagging.versions import ModelEntry, find_model
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.review import reviews
from tagger.storage.training import measurements


@dataclass(frozen=True)
class HeldOut:
    """The live model, with its ratings of the held-out reviews."""

    model: ModelEntry
    measurement: measurements.Measurement
    ratings: Ratings


def as_example(review: reviews.Review) -> Example:
    """Turns a review into an example without a text, which measuring does not need."""
    return Example("", Text("", ""), review.labels, Side.JUDGE, review.revision)


def held_out(home: Home, entry: TaxonomyEntry) -> HeldOut | None:
    """Loads the live model's ratings of the held-out reviews. None if it has not been measured.

    The reviews and the taxonomy are today's, so corrections, merges and the bin count.
    """
    model, taxonomy = find_model(home, entry), load_taxonomy(home, entry)
    with home.database.read() as connection:
        measurement = measurements.find(connection, entry.pk, model.measured_as)
        rated = measurements.by_review(connection, entry.pk, measurement.pk) if measurement else {}
        found = reviews.by_pk(connection, list(rated))
    if not measurement or not rated:
        return None
    if measurement.revision != entry.revision:
        rated = {pk: _carried_over(taxonomy, each) for pk, each in rated.items()}
    documents = [(as_example(found[pk]), each) for pk, each in rated.items()]
    rule = TickingRule(measurement.selection, model.lean)
    return HeldOut(model, measurement, Ratings(taxonomy, rule, documents))


def _carried_over(taxonomy: Taxonomy, rated: Sequence[Rated]) -> list[Rated]:
    best: dict[str, Rated] = {}
    for each in rated:
        (id_,) = taxonomy.after_merges([each.id])
        if id_ in taxonomy.concepts and (id_ not in best or each.confidence > best[id_].confidence):
            best[id_] = each._replace(id=id_)
    return list(best.values())
