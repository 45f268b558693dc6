"""Labels as downloads."""

from collections.abc import Sequence
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form
from fastapi.responses import Response, StreamingResponse

from tagger.domain.library import selected_keys
from tagger.errors import NotFoundError
from tagger.services.exports import FORMATS, tagged_keys
from tagger.services.home import Home
from tagger.services.taxonomies import TaxonomyEntry, find_taxonomy


def export_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api")

    def download(name: str, entry: TaxonomyEntry, keys: Sequence[int]) -> Response:
        if name not in FORMATS:
            raise NotFoundError(f"The export formats are: {', '.join(FORMATS)}.")
        chosen = FORMATS[name]
        file_name = quote(f"{entry.name}-{chosen.file_name}")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{file_name}"}
        return StreamingResponse(chosen.write(home, entry, keys), 200, headers, chosen.media_type)

    @router.get("/export/{name}")
    def export(name: str, automatic: bool = False, taxonomy: str | None = None) -> Response:
        entry = find_taxonomy(home, taxonomy)
        return download(name, entry, tagged_keys(home, entry, automatic=automatic))

    # A form, so that the browser streams the reply to disk.
    @router.post("/export/{name}")
    def export_selection(
        name: str, documents: Annotated[str, Form()], taxonomy: str | None = None
    ) -> Response:
        return download(name, find_taxonomy(home, taxonomy), selected_keys(documents))

    return router
