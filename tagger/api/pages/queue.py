"""The review queue's routes, which hand out documents to review."""

from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from tagger.api.http.fields import Number
from tagger.domain.queue import DEFAULT_ORDER, QueueOrder, QueueView
from tagger.services.home import Home
from tagger.services.library import facets
from tagger.services.review import queue
from tagger.services.taxonomy.taxonomies import find_taxonomy

MOST_SKIPPED = 10_000


class DeskBody(BaseModel):
    desk: Annotated[str, Field(min_length=1, max_length=100)]


class HoldBody(DeskBody):
    id: str


class NextBody(DeskBody):
    order: QueueOrder | None = None
    branch: str | None = None
    batch: Number | None = None
    language: str | None = None
    skipped: Annotated[list[str], Field(max_length=MOST_SKIPPED)] = []
    held: str | None = None


def queue_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.post("/queue/next")
    def hand_out(
        request: Request, body: NextBody, taxonomy: str | None = None
    ) -> dict[str, str | None]:
        user, entry = request.state.user, find_taxonomy(home, taxonomy)
        language = facets.stored_language(home, body.language) if body.language else None
        view = QueueView(body.order or DEFAULT_ORDER, body.branch or None, body.batch, language)
        id_ = queue.hand_out(home, user, entry, body.desk, view, body.skipped, body.held)
        return {"id": id_, "order": view.order}

    @router.post("/queue/hold")
    def hold(
        request: Request, body: HoldBody, taxonomy: str | None = None
    ) -> dict[str, str | None]:
        user, entry = request.state.user, find_taxonomy(home, taxonomy)
        return {"holder": queue.hold(home, user, entry, body.desk, body.id)}

    @router.post("/queue/release")
    def release(body: DeskBody) -> dict[str, str]:
        queue.release(home, body.desk)
        return {}

    @router.get("/facets")
    def list_facets() -> Any:
        return facets.list_facets(home)

    return router
