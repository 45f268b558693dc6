"""The review desk's routes."""

from dataclasses import dataclass

from fastapi import APIRouter, Request
from pydantic import BaseModel

from tagger.services.documents import lookup
from tagger.services.home import Home
from tagger.services.library import status_counts
from tagger.services.review import corrections, desk
from tagger.services.tagging.worker_report import WorkerReport, worker_report
from tagger.services.taxonomy.taxonomies import find_taxonomy


class Correction(BaseModel):
    id: str
    edition: int
    title: str | None = None
    text: str | None = None


@dataclass(frozen=True)
class Activity:
    counts: lookup.StatusCounts
    worker: WorkerReport


def desk_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api/desk")

    @router.get("/sheet")
    def sheet(id: str, taxonomy: str | None = None, text: bool = True) -> desk.Sheet:
        return desk.open_sheet(home, find_taxonomy(home, taxonomy), id, with_text=text)

    @router.get("/history")
    def history(id: str, taxonomy: str | None = None) -> desk.DocumentHistory:
        return desk.document_history(home, find_taxonomy(home, taxonomy), id)

    @router.get("/activity")
    def activity(taxonomy: str | None = None) -> Activity:
        counts = status_counts.count_documents(home, find_taxonomy(home, taxonomy))
        return Activity(counts, worker_report(home))

    @router.post("/corrections")
    def correct(request: Request, body: Correction) -> None:
        user = request.state.user
        corrections.correct_text(home, user, body.id, body.edition, body.title, body.text)

    return router
