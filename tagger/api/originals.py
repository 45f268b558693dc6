"""Uploaded files, and the pages of PDFs."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse, Response

from tagger.errors import NotFoundError
from tagger.extraction.parser import Parser
from tagger.services import library
from tagger.services.home import Home

Passage = Annotated[str, Body(embed=True, max_length=5000)]


def original_routes(home: Home) -> APIRouter:
    router, parser = APIRouter(prefix="/api/originals"), Parser()

    def file_with_page(id_: str, number: int) -> Path:
        document = library.find_document(home, id_)
        if not 1 <= number <= document.pages:
            raise NotFoundError(f"The document has no page {number}.")
        return library.original_path(home, document)

    @router.get("/{id}")
    def original(id: str) -> Response:
        document = library.find_document(home, id)
        # Always a download: an uploaded file must never run as a page of this site.
        path, binary = library.original_path(home, document), "application/octet-stream"
        return FileResponse(path, filename=document.name, media_type=binary)

    @router.get("/{id}/pages/{number}")
    def page(id: str, number: int) -> Response:
        image = parser.draw_page(file_with_page(id, number), number)
        headers = {"Cache-Control": "private, max-age=3600"}
        return Response(image, headers=headers, media_type="image/png")

    @router.post("/{id}/pages/{number}/boxes")
    def boxes(id: str, number: int, passage: Passage) -> list[list[float]]:
        return parser.locate(file_with_page(id, number), number, passage)

    return router
