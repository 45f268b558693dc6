"""Loads what the writers need of each document: its text, its tags, and who gave them."""

from collections.abc import Iterator, Sequence
from itertools import batched

from tagger.domain.catalogues.subjects import SourceKind
from tagger.domain.documents import KEPT, Record, Text
from tagger.domain.reviews import Decision
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.formats.exports.contents import Assignment, ExportItem
from tagger.services.documents.lookup import document_text
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.services.transactions import LOADED_AT_ONCE
from tagger.storage.documents import documents, sources
from tagger.storage.library import browsing
from tagger.storage.review import provenance, reviews
from tagger.storage.sql.database import Connection
from tagger.storage.tagging.taggings import Tagging

SHORT_TEXT_CHARACTERS = 50_000  # longer texts are loaded one at a time


def export_items(
    home: Home,
    entry: TaxonomyEntry,
    taxonomy: Taxonomy,
    keys: Sequence[int],
    kind: SourceKind | None,
    automatic: bool,
) -> Iterator[ExportItem]:
    """Yields the documents outside the bin, and holds no transaction while the caller works."""
    for some in batched(keys, LOADED_AT_ONCE):
        with home.database.read() as connection:
            found = browsing.taggings_of(connection, entry.pk, some)
            found = [tagging for tagging in found if tagging.document.state in KEPT]
            pks = [tagging.document.pk for tagging in found]
            assignments = _assignments(connection, taxonomy, found, automatic)
            given = sources.of_documents(connection, pks, kind) if kind else {}
            bodies = documents.bodies(connection, pks, SHORT_TEXT_CHARACTERS)
        for document in (tagging.document for tagging in found):
            body, made = bodies.get(document.pk), assignments.get(document.pk)
            text = document_text(home, document) if body is None else Text(document.title, body)
            labels = (
                tuple(d.concept for d in made.decisions) if made and not made.automatic else None
            )
            record = Record(
                document.id, text, document.language, labels, (), given.get(document.pk)
            )
            yield ExportItem(record, document.name if document.original else "", made)


def _assignments(
    connection: Connection, taxonomy: Taxonomy, found: list[Tagging], automatic: bool
) -> dict[int, Assignment]:
    """Loads each document's tags, with who gave them and when, by the document's key."""
    keys = {
        pk: each.document.pk
        for each in found
        if (pk := each.automatic_pk if automatic and each.is_automatic else each.review_pk)
    }
    decisions = provenance.kept_decisions(connection, keys)
    versions, made = provenance.model_versions(connection, keys), {}
    for review in reviews.by_pk(connection, list(keys)).values():
        by_tag = {taxonomy.after_merges([d.concept])[0]: d for d in decisions.get(review.pk, ())}
        kept = [
            Decision(tag, by_tag[tag].source, by_tag[tag].confidence)
            for tag in taxonomy.most_specific(by_tag)
        ]
        made[keys[review.pk]] = Assignment(
            kept, review.author, review.created, review.automatic, versions.get(review.pk)
        )
    return made
