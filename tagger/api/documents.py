"""The /api/documents routes."""

from typing import Any

from fastapi import APIRouter, Request, UploadFile
from pydantic import BaseModel

from tagger.api.batches import NamedBatch
from tagger.api.fields import Number
from tagger.files import read_limited
from tagger.services import ingest, library, reviews
from tagger.services.home import Home
from tagger.services.taxonomies import find_taxonomy, find_taxonomy_if_any, load_taxonomy


class ReviewBody(BaseModel):
    tags: list[str]
    proposal: Number | None = None
    replaces: Number | None = None
    note: str = ""
    revision: Number | None = None


def document_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.post("/documents")
    def add(request: Request, file: UploadFile, batch: NamedBatch) -> dict[str, Any]:
        content = read_limited(file.file)
        stored = ingest.add_file(home, request.state.user, file.filename or "", content, batch)
        return {"id": stored.id, "new": stored.is_new, "restored": stored.restored}

    @router.get("/documents/{id:path}")
    def show(id: str, taxonomy: str | None = None) -> dict[str, Any]:
        labels: list[str] = []
        if entry := find_taxonomy_if_any(home, taxonomy):
            view = reviews.view_document(home, entry, id).as_shown()
            # A move or a merge can have put one tag above another.
            standing = view.review or view.automatic
            labels = load_taxonomy(home, entry).most_specific(standing.labels if standing else ())
        else:
            view = reviews.DocumentView(library.find_document(home, id))
        document, proposal, review = view.document, view.proposal, view.review
        return {
            "id": document.id,
            "name": document.name,
            "title": document.title,
            "state": document.state,
            "problem": document.problem,
            "tags": proposal.suggestions if proposal else [],
            "sentences": proposal.evidence if proposal else [],
            "labels": labels if review else [],
            "automatic": [] if review else labels,
            "note": review.note if review else "",
            "proposal": proposal.pk if proposal else 0,
            "review": review.pk if review else 0,
        }

    @router.put("/documents/{id:path}/tags")
    def review(
        request: Request, id: str, body: ReviewBody, taxonomy: str | None = None
    ) -> dict[str, Any]:
        user, entry = request.state.user, find_taxonomy(home, taxonomy)
        reviews.save_review(
            home,
            user,
            entry,
            id,
            body.tags,
            proposal_pk=body.proposal,
            replaces=body.replaces,
            note=body.note,
            revision=body.revision,
        )
        return show(id, entry.name)

    @router.get("/facets")
    def facets() -> Any:
        return library.list_facets(home)

    return router
