"""The Library page's routes."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel

from tagger.api.http.fields import Number
from tagger.domain.library import LibraryOrder, LibraryView, Shelf, selected_keys
from tagger.services.documents import bin, erasure
from tagger.services.home import Home
from tagger.services.library import automatic_tags, browsing
from tagger.services.taxonomy.taxonomies import find_taxonomy


class SelectedDocuments(BaseModel):
    documents: str

    @property
    def keys(self) -> list[int]:
        return selected_keys(self.documents)


def _view(
    search: str = "",
    status: Shelf = Shelf.ALL,
    branch: str | None = None,
    proposed: bool = True,
    batch: Number | None = None,
    language: str | None = None,
    order: LibraryOrder = LibraryOrder.BEST,
) -> LibraryView:
    return LibraryView(search, status, branch, proposed, batch, language, order)


Viewed = Annotated[LibraryView, Depends(_view)]


def library_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api/library")

    @router.get("")
    def rows(
        view: Viewed,
        page: Annotated[int, Query(ge=1)] = 1,
        thorough: bool = False,
        taxonomy: str | None = None,
    ) -> browsing.RowPage:
        entry = find_taxonomy(home, taxonomy)
        return browsing.list_page(home, entry, view, page, thorough=thorough)

    # FastAPI's own encoder is slow on replies as long as the next two.
    @router.get("/counts")
    def counts(view: Viewed, taxonomy: str | None = None) -> Response:
        return JSONResponse(vars(browsing.count_view(home, find_taxonomy(home, taxonomy), view)))

    @router.get("/keys")
    def keys(view: Viewed, taxonomy: str | None = None) -> Response:
        return JSONResponse(browsing.matching_keys(home, find_taxonomy(home, taxonomy), view))

    @router.post("/accept")
    def accept(request: Request, body: SelectedDocuments, taxonomy: str | None = None) -> list[int]:
        entry = find_taxonomy(home, taxonomy)
        return automatic_tags.accept_proposals(home, request.state.user, entry, body.keys)

    @router.post("/withdraw")
    def withdraw(body: SelectedDocuments, taxonomy: str | None = None) -> list[int]:
        return automatic_tags.withdraw_automatic(home, find_taxonomy(home, taxonomy), body.keys)

    @router.post("/bin")
    def move_to_bin(body: SelectedDocuments) -> list[int]:
        return bin.move_to_bin(home, body.keys)

    @router.post("/restore")
    def restore(body: SelectedDocuments) -> list[int]:
        return bin.restore(home, body.keys)

    @router.post("/erase")
    def erase(request: Request, body: SelectedDocuments) -> list[int]:
        return erasure.erase(home, request.state.user, body.keys)

    return router
