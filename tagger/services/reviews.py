"""Hands out documents to review, and stores what is decided."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from tagger.domain.accounts import User
from tagger.domain.reviews import Decision, Source, decide
from tagger.errors import ConflictError, InputError, NotFoundError
from tagger.services.home import Home
from tagger.services.rescoring import rescore_after_reviews
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import documents, proposals, reviews, taggings
from tagger.storage.database import Connection


@dataclass(frozen=True)
class DocumentView:
    document: documents.Document
    proposal: proposals.Proposal | None = None
    review: reviews.Review | None = None
    dispute: reviews.Review | None = None


def _view(connection: Connection, tagging: taggings.Tagging) -> DocumentView:
    found = reviews.by_pk(connection, [tagging.review_pk, tagging.dispute_pk])
    proposal = proposals.find(connection, tagging.proposal_pk)
    return DocumentView(
        tagging.document, proposal, found.get(tagging.review_pk), found.get(tagging.dispute_pk)
    )


def _tagging(connection: Connection, entry: TaxonomyEntry, id_: str) -> taggings.Tagging:
    if tagging := taggings.find(connection, entry.pk, id_):
        return tagging
    raise NotFoundError(f"There is no document with the id {id_}.")


def view_document(home: Home, entry: TaxonomyEntry, id_: str) -> DocumentView:
    with home.database.read() as connection:
        return _view(connection, _tagging(connection, entry, id_))


def next_to_review(
    home: Home, entry: TaxonomyEntry, skipped: Collection[str] = (), held: str | None = None
) -> DocumentView | None:
    """The oldest in the queue, unless the `held` one is still in it."""
    with home.database.read() as connection:
        tagging = taggings.next_to_review(connection, entry.pk, skipped, held)
        return _view(connection, tagging) if tagging else None


def save_review(
    home: Home,
    actor: User,
    entry: TaxonomyEntry,
    id_: str,
    tags: Sequence[str],
    *,
    proposal_pk: int | None = None,
    replaces: int | None = None,
) -> None:
    """`proposal_pk` is the proposal that the reviewer saw, by default the newest, and 0 for none.

    `replaces` is the review that they saw, 0 for none. If given, a newer one is a conflict.
    """
    taxonomy = load_taxonomy(home, entry)
    tags = taxonomy.after_merges(tags)
    if unknown := [tag for tag in tags if tag not in taxonomy]:
        raise InputError(f"{entry.name} has no concept with the id {unknown[0]!r}.")
    with home.database.write() as connection:
        tagging = _tagging(connection, entry, id_)
        current = reviews.by_pk(connection, [tagging.review_pk]).get(tagging.review_pk)
        if current and replaces not in (None, current.pk):
            raise ConflictError(f"{current.author} saved a review of this document first.")
        earlier = current.labels if current else ()
        if retired := [tag for tag in tags if tag in taxonomy.retired and tag not in earlier]:
            raise InputError(f"The concept {taxonomy.label(retired[0])!r} is retired.")
        seen = proposals.find(
            connection, tagging.proposal_pk if proposal_pk is None else proposal_pk
        )
        if seen and (seen.document_pk, seen.taxonomy_pk) != (tagging.document.pk, entry.pk):
            raise InputError("That proposal was made for another document.")
        pk = reviews.add(
            connection,
            tagging,
            decide(taxonomy, tags, seen.suggestions if seen else ()),
            author=actor.name,
            revision=entry.revision,
            proposal_pk=seen.pk if seen else None,
        )
        # A reviewed document's suggestions never change, but one that has none still gets them.
        stale = int(tagging.proposal_pk is None and tagging.stale > 0)
        taggings.update(connection, tagging, review_pk=pk, dispute_pk=None, stale=stale)
        rescore_after_reviews(connection, entry, [tagging.document.pk])


class ImportOutcome(Enum):
    STORED = auto()
    UNCHANGED = auto()
    DISPUTED = auto()


def import_review(
    connection: Connection, actor: User, entry: TaxonomyEntry, id_: str, labels: Sequence[str]
) -> ImportOutcome:
    """An import never replaces a review made here: a difference goes to the review queue."""
    tagging, current = _tagging(connection, entry, id_), None
    if tagging.review_pk is not None:
        current = reviews.by_pk(connection, [tagging.review_pk])[tagging.review_pk]
        if set(current.labels) == set(labels):
            if tagging.dispute_pk is not None:
                taggings.update(connection, tagging, dispute_pk=None)
            return ImportOutcome.UNCHANGED
        earlier = reviews.last_imported(connection, tagging)
        if earlier and set(earlier.labels) == set(labels):
            return ImportOutcome.UNCHANGED
    made = [Decision(label, Source.IMPORTED) for label in labels]
    pk = reviews.add(
        connection, tagging, made, author=actor.name, revision=entry.revision, imported=True
    )
    if current and not current.imported:
        taggings.update(connection, tagging, dispute_pk=pk)
        return ImportOutcome.DISPUTED
    taggings.update(connection, tagging, review_pk=pk, stale=0)
    return ImportOutcome.STORED
