"""Edits the taxonomy named subjects, and reads what came of it."""

from tagger.domain.accounts import OPERATOR
from tagger.services.review import reviews
from tagger.services.taxonomy import editing
from tagger.services.taxonomy.taxonomies import find_taxonomy, load_taxonomy
from tagger.storage.schema.taggings import filings


def subjects(home):
    return find_taxonomy(home, "subjects")


def edit(home, *edits):
    """Returns the id of the concept that the last one was about."""
    return [editing.edit_concept(home, OPERATOR, subjects(home), each) for each in edits][
        -1
    ].concept


def tree(home):
    return load_taxonomy(home, subjects(home))


def labels(home, id_):
    return reviews.view_document(home, subjects(home), id_).review.labels


def filed(home, id_):
    entry = subjects(home)
    pk = reviews.view_document(home, entry, id_).document.pk
    with home.database.read() as connection:
        rows = connection.execute(filings.select().filter_by(taxonomy_pk=entry.pk, document_pk=pk))
        return tuple(sorted(row.concept for row in rows))
