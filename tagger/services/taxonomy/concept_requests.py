"""Reviewers ask for missing concepts, and admins accept or decline."""

from dataclasses import replace

from tagger.domain.accounts import User
from tagger.domain.reviews import Decision, Source
from tagger.domain.taxonomy import wording
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.domain.taxonomy.edits import Add, known, live
from tagger.errors import ConflictError, InputError, NotFoundError
from tagger.services.home import Home
from tagger.services.taxonomy import editing, revisions
from tagger.services.taxonomy.concepts import LISTED_AT_ONCE
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.documents import documents
from tagger.storage.review import reviews
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import taggings
from tagger.storage.taxonomy import concept_requests
from tagger.storage.taxonomy.concept_requests import ConceptRequest as ConceptRequest
from tagger.storage.taxonomy.concept_requests import RequestState


def request_concept(
    home: Home,
    actor: User,
    entry: TaxonomyEntry,
    label: str,
    parent: str | None = None,
    note: str = "",
    document: str | None = None,
) -> ConceptRequest:
    label, note = wording.tidy_name(label), wording.tidy(note, "note", wording.MAX_NOTE)
    parent = known(load_taxonomy(home, entry), parent).id if parent else None
    with home.database.write() as connection:
        found = documents.find(connection, document) if document else None
        if document and not found:
            raise NotFoundError(f"There is no document with the id {document}.")
        pk = concept_requests.add(
            connection,
            revisions.current(connection, entry).pk,
            author=actor.name,
            label=label,
            parent=parent,
            note=note,
            document_pk=found.pk if found else None,
        )
        return _open_request(connection, entry, pk)


def list_requests(home: Home, entry: TaxonomyEntry, offset: int = 0) -> list[ConceptRequest]:
    with home.database.read() as connection:
        return concept_requests.listed(connection, entry.pk, LISTED_AT_ONCE, offset)


def accept_request(
    home: Home, actor: User, entry: TaxonomyEntry, pk: int, answer: Add | str
) -> editing.Edited:
    """Accepts a request, and gives the concept to the document that it was made for.

    The `answer` is a new concept, or the id of one that gains the name as a synonym.
    """
    actor.require_admin()
    load_taxonomy(home, entry)  # before the lock is taken
    with home.database.write() as connection:
        entry, request = revisions.current(connection, entry), _open_request(connection, entry, pk)
        old = load_taxonomy(home, entry)
        if isinstance(answer, Add):
            made = answer.apply(old)
        else:
            made = [wording.with_synonyms(live(old, answer), [("", request.label)])]
        edited, new = editing.store(connection, actor, entry, old, made)
        tagging = taggings.find(connection, entry.pk, request.document or "")
        owed = tagging is not None and tagging.review_pk is None
        concept_requests.decide(
            connection, pk, RequestState.ACCEPTED, actor.name, concept=edited.concept, owed=owed
        )
        if tagging and not owed:
            _add_to_review(connection, actor, new, tagging, edited.concept)
    revisions.remember(home, replace(entry, revision=edited.revision), new)
    return edited


def decline_request(home: Home, actor: User, entry: TaxonomyEntry, pk: int, reason: str) -> None:
    actor.require_admin()
    if not (reason := wording.tidy(reason, "reason", wording.MAX_NOTE)):
        raise InputError("Give a reason, which the reviewer will see.")
    with home.database.write() as connection:
        _open_request(connection, entry, pk)
        concept_requests.decide(connection, pk, RequestState.DECLINED, actor.name, reason=reason)


def _open_request(connection: Connection, entry: TaxonomyEntry, pk: int) -> ConceptRequest:
    if (request := concept_requests.find(connection, entry.pk, pk)) is None:
        raise NotFoundError(f"{entry.name} has no request with the number {pk}.")
    if request.state != RequestState.OPEN:
        raise ConflictError(f"{request.decided_by} has already {request.state} this request.")
    return request


def _add_to_review(
    connection: Connection, actor: User, taxonomy: Taxonomy, tagging: taggings.Tagging, id_: str
) -> None:
    review = reviews.by_pk(connection, [tagging.review_pk])[tagging.review_pk]
    if id_ in taxonomy.with_ancestors(review.labels):
        return
    implied = taxonomy.with_ancestors([id_])
    kept = [d for d in reviews.decisions_of(connection, review.pk) if d.concept not in implied]
    pk = reviews.add(
        connection,
        tagging,
        [*kept, Decision(id_, Source.ADDED)],
        author=actor.name,
        revision=review.revision,  # nobody has weighed the other concepts added since
        proposal_pk=review.proposal_pk,
        note=review.note,
    )
    taggings.update(connection, tagging, review_pk=pk)
