"""The routes that save reviews, and let another system follow them."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from tagger.api.http.fields import (
    PAGE_SIZE,
    Body,
    Cursor,
    DocumentId,
    Limit,
    Moment,
    Number,
    Page,
    TaxonomyName,
    page_of,
)
from tagger.api.public.document_replies import Document, describe
from tagger.domain.reviews import Decision, Happening
from tagger.services.documents import lookup
from tagger.services.home import Home
from tagger.services.library import browsing
from tagger.services.review import desk, reviews
from tagger.services.taxonomy.taxonomies import find_taxonomy


class NewReview(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"tags": [], "note": "Checked."}]})
    tags: list[str] = Field(description="Concept ids. Every other concept counts as rejected.")
    proposal: Number | None = Field(None, description="The suggestions seen; else the newest.")
    replaces: Number | None = Field(None, description="The review seen. A newer one gives 409.")
    note: str = Field("", description=f"At most {reviews.MAX_NOTE_CHARACTERS:,} characters.")
    revision: Number | None = Field(None, description="That of the taxonomy seen; else the newest.")


class Review(BaseModel):
    review: int = Field(description="Its number.", examples=[12])
    document: str = Field(examples=["doc-1"])
    labels: list[str] = Field(description="Concept ids, most specific only.", examples=[["535"]])
    author: str = Field(examples=["admin"])
    time: Moment
    imported: bool
    note: str
    revision: int = Field(description="That of the taxonomy when it was made.", examples=[1])


class ReviewPage(Page[Review, int]):
    pass


class Event(BaseModel):
    kind: Happening
    time: Moment
    author: str = Field(examples=["admin"])
    decisions: list[Decision]
    note: str
    model_version: int | None = Field(description="That of the suggestions which were answered.")


class History(BaseModel):
    events: list[Event]


def review_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Reviews"])

    @router.put("/documents/{id:text}/tags")
    def save_review(
        request: Request, id: DocumentId, body: NewReview, taxonomy: TaxonomyName = None
    ) -> Document:
        """It works as soon as the document is stored."""
        entry = find_taxonomy(home, taxonomy)
        reviews.save_review(
            home,
            request.state.user,
            entry,
            lookup.find_document(home, id).id,
            body.tags,
            proposal_pk=body.proposal,
            replaces=body.replaces,
            note=body.note,
            revision=body.revision,
        )
        return describe(home, id, entry.name)

    @router.get("/reviews")
    def list_reviews(
        cursor: Cursor = 0, limit: Limit = PAGE_SIZE, taxonomy: TaxonomyName = None
    ) -> ReviewPage:
        """Each document's current review, oldest first, without automatic tags and the bin.

        Keep the last `cursor` and ask again later: a document that was reviewed anew comes again.
        """
        found = browsing.reviews_after(home, find_taxonomy(home, taxonomy), cursor, limit + 1)
        rows, last, more = page_of(found, limit, cursor, lambda row: row[1].pk)
        items = [Review(**vars(r), review=r.pk, document=d.id, time=r.created) for d, r in rows]
        return ReviewPage(items=items, cursor=last, more=more)

    @router.get("/history/{id:text}")
    def get_history(id: DocumentId, taxonomy: TaxonomyName = None) -> History:
        """All that happened to a document, newest first, with each review's decisions."""
        found = desk.document_history(home, find_taxonomy(home, taxonomy), id)
        return History(events=[Event(**vars(each)) for each in found.events])

    return router
