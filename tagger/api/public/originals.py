"""The routes that serve uploaded files, and the pages of PDFs and scans."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse, Response
from pydantic import Field

from tagger.api.http.fields import download
from tagger.errors import NotFoundError
from tagger.extraction.parser import Parser
from tagger.services.documents import lookup
from tagger.services.home import Home

BINARY = "application/octet-stream"
FileId = Annotated[str, Field(examples=["7d865e959b2466918c98"])]
PassageText = Annotated[str, Body(embed=True, max_length=5000)]


def original_routes(home: Home) -> APIRouter:
    router, parser = APIRouter(prefix="/api/originals", tags=["Documents"]), Parser()

    def file_with_page(id_: str, number: int) -> Path:
        document = lookup.find_document(home, id_)
        if not 1 <= number <= document.pages:
            raise NotFoundError(f"The document has no page {number}.")
        return lookup.original_path(home, document)

    @router.get("/{id}", response_class=Response, responses=download(BINARY))
    def get_original(id: FileId) -> Response:
        """The file as it was uploaded. A record has none."""
        document = lookup.find_document(home, id)
        # Always a download: an uploaded file must never run as a page of this site.
        path = lookup.original_path(home, document)
        return FileResponse(path, filename=document.name, media_type=BINARY)

    @router.get("/{id}/pages/{number}", response_class=Response, responses=download("image/png"))
    def get_page(id: FileId, number: int) -> Response:
        """A PDF's or a scan's page as an image, counted from 1."""
        image = parser.draw_page(file_with_page(id, number), number)
        headers = {"Cache-Control": "private, max-age=3600"}
        return Response(image, headers=headers, media_type="image/png")

    @router.post("/{id}/pages/{number}/boxes", include_in_schema=False)
    def boxes(id: str, number: int, passage: PassageText) -> list[list[float]]:
        return parser.locate(file_with_page(id, number), number, passage)

    return router
