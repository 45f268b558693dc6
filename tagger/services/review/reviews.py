"""Shows where a document stands, and stores what is decided."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tagger.domain.accounts import User
from tagger.domain.reviews import decide
from tagger.domain.tagging.suggestions import offered
from tagger.errors import ConflictError, InputError, NotFoundError, TooLargeError
from tagger.services.home import Home
from tagger.services.review.disputes import open_disputes
from tagger.services.tagging.rescoring import rescore_after_reviews
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.documents import documents
from tagger.storage.review import reviews
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import proposals, taggings
from tagger.storage.taxonomy import concept_requests

MAX_NOTE_CHARACTERS = 5000


@dataclass(frozen=True)
class DocumentView:
    """A document with its proposal, review, automatic tags and disputes in one taxonomy."""

    document: documents.Document
    proposal: proposals.Proposal | None = None
    review: reviews.Review | None = None
    dispute: reviews.Review | None = None
    automatic: reviews.Review | None = None
    blind: bool = False  # its reviewer must see neither the proposal nor the automatic tags
    stale: bool = False  # a new proposal is on its way
    requested: Sequence[str] = ()  # concepts that were proposed for it, and accepted
    disputes: Sequence[reviews.Review] = ()  # all that are open, with `dispute` last

    def as_shown(self) -> DocumentView:
        """Returns the view without what a blind reviewer must not see."""
        return replace(self, proposal=None, automatic=None, stale=False) if self.blind else self


def find_tagging(connection: Connection, entry: TaxonomyEntry, id_: str) -> taggings.Tagging:
    if tagging := taggings.find(connection, entry.pk, id_):
        return tagging
    raise NotFoundError(f"There is no document with the id {id_}.")


def view_document(home: Home, entry: TaxonomyEntry, id_: str) -> DocumentView:
    taxonomy = load_taxonomy(home, entry)
    with home.database.read() as connection:
        tagging = find_tagging(connection, entry, id_)
        pks = [tagging.review_pk, tagging.dispute_pk, tagging.automatic_pk]
        review, dispute, automatic = map(reviews.by_pk(connection, pks).get, pks)
        proposal = proposals.find(connection, tagging.proposal_pk)
        requested = concept_requests.owed(connection, tagging)
        disputes = open_disputes(connection, taxonomy, tagging)
    blind, stale = tagging.is_blind, tagging.stale > 0
    return DocumentView(
        tagging.document, proposal, review, dispute, automatic, blind, stale, requested, disputes
    )


def save_review(
    home: Home,
    actor: User,
    entry: TaxonomyEntry,
    id_: str,
    tags: Sequence[str],
    *,
    proposal_pk: int | None = None,
    replaces: int | None = None,
    note: str = "",
    revision: int | None = None,
) -> None:
    """Stores the tags as the document's review, which then counts and ends any dispute.

    `proposal_pk` is the proposal that the reviewer saw, by default the newest, and 0 for none.
    `replaces` is the review that they saw, 0 for none. If given, a newer one is a conflict.
    `revision` is that of the tree they saw, by default the newest.
    """
    taxonomy = load_taxonomy(home, entry)
    tags, revision = taxonomy.after_merges(tags), min(revision or entry.revision, entry.revision)
    if unknown := [tag for tag in tags if tag not in taxonomy]:
        raise InputError(f"{entry.name} has no concept with the id {unknown[0]!r}.")
    if len(note) > MAX_NOTE_CHARACTERS:
        raise TooLargeError(f"A note has at most {MAX_NOTE_CHARACTERS:,} characters.")
    with home.database.write() as connection:
        tagging = find_tagging(connection, entry, id_)
        current = reviews.by_pk(connection, [tagging.review_pk]).get(tagging.review_pk)
        if current and replaces not in (None, current.pk):
            raise ConflictError(f"{current.author} saved a review of this document first.")
        standing = [current, *open_disputes(connection, taxonomy, tagging)]
        earlier = {tag for each in standing if each for tag in each.labels}
        if retired := [tag for tag in tags if tag in taxonomy.retired and tag not in earlier]:
            raise InputError(f"The concept {taxonomy.label(retired[0])!r} is retired.")
        # A concept that was asked for here, but came too late to be ticked, still belongs.
        requested = map(taxonomy.concepts.get, concept_requests.owed(connection, tagging))
        tags = [*tags, *(each.id for each in requested if each and each.since > revision)]
        concept_requests.settle(connection, tagging)
        newest = None if tagging.is_blind else tagging.proposal_pk
        seen = proposals.find(connection, newest if proposal_pk is None else proposal_pk)
        if seen and (seen.document_pk, seen.taxonomy_pk) != (tagging.document.pk, entry.pk):
            raise InputError("That proposal was made for another document.")
        pk = reviews.add(
            connection,
            tagging,
            decide(taxonomy, tags, offered(taxonomy, seen.suggestions if seen else ())),
            author=actor.name,
            revision=revision,
            proposal_pk=seen.pk if seen else None,
            note=note.strip(),
        )
        # A reviewed document's suggestions never change, but one that has none still gets them.
        stale = int(tagging.proposal_pk is None and tagging.stale > 0)
        taggings.update(connection, tagging, review_pk=pk, dispute_pk=None, stale=stale)
        rescore_after_reviews(connection, entry, [tagging.document.pk])
