"""The taxonomy editor's routes."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from pydantic import BaseModel

from tagger.api.http.fields import Number
from tagger.domain.taxonomy.edits import Add, Edit
from tagger.services.home import Home
from tagger.services.taxonomy import concept_requests, concepts, editing
from tagger.services.taxonomy.taxonomies import find_taxonomy

EditBody = Annotated[Edit, Body(discriminator="action")]


class RequestBody(BaseModel):
    label: str
    parent: str | None = None
    note: str = ""
    document: str | None = None


class SynonymOf(BaseModel):
    concept: str


def editing_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/taxonomy")
    def overview(taxonomy: str | None = None) -> Any:
        return concepts.overview(home, find_taxonomy(home, taxonomy))

    @router.get("/concept")
    def details(id: str, taxonomy: str | None = None) -> Any:
        return concepts.concept_details(home, find_taxonomy(home, taxonomy), id)

    @router.get("/retired-concepts")
    def retired(search: str = "", offset: Number = 0, taxonomy: str | None = None) -> Any:
        return concepts.retired_concepts(home, find_taxonomy(home, taxonomy), search, offset)

    @router.get("/concept-edits")
    def history(offset: Number = 0, taxonomy: str | None = None) -> Any:
        edits = concepts.taxonomy_history(home, find_taxonomy(home, taxonomy), offset)
        return [vars(edit) | {"label": label} for edit, label in edits]

    @router.post("/concept-edits")
    def edit(
        request: Request, body: EditBody, seen: Number | None = None, taxonomy: str | None = None
    ) -> Any:
        entry = find_taxonomy(home, taxonomy)
        return editing.edit_concept(home, request.state.user, entry, body, seen)

    @router.post("/concept-edits/preview")
    def preview(request: Request, body: EditBody, taxonomy: str | None = None) -> Any:
        return editing.preview_edit(home, request.state.user, find_taxonomy(home, taxonomy), body)

    @router.get("/concept-requests")
    def requests(offset: Number = 0, taxonomy: str | None = None) -> Any:
        return concept_requests.list_requests(home, find_taxonomy(home, taxonomy), offset)

    @router.post("/concept-requests")
    def ask(request: Request, body: RequestBody, taxonomy: str | None = None) -> Any:
        entry = find_taxonomy(home, taxonomy)
        return concept_requests.request_concept(home, request.state.user, entry, **vars(body))

    @router.post("/concept-requests/{pk}/accept")
    def accept(
        request: Request, pk: Number, body: SynonymOf | Add, taxonomy: str | None = None
    ) -> Any:
        entry = find_taxonomy(home, taxonomy)
        answer = body.concept if isinstance(body, SynonymOf) else body
        return concept_requests.accept_request(home, request.state.user, entry, pk, answer)

    @router.post("/concept-requests/{pk}/decline")
    def decline(
        request: Request,
        pk: Number,
        reason: Annotated[str, Body(embed=True)],
        taxonomy: str | None = None,
    ) -> Any:
        entry = find_taxonomy(home, taxonomy)
        concept_requests.decline_request(home, request.state.user, entry, pk, reason)
        return {}

    return router
