"""Labels as downloads."""

from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import Response, StreamingResponse

from tagger.errors import NotFoundError
from tagger.services.exports import FORMATS
from tagger.services.home import Home
from tagger.services.taxonomies import find_taxonomy


def export_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/export/{name}")
    def export(name: str, taxonomy: str | None = None) -> Response:
        if name not in FORMATS:
            raise NotFoundError(f"The export formats are: {', '.join(FORMATS)}.")
        entry, chosen = find_taxonomy(home, taxonomy), FORMATS[name]
        file_name = quote(f"{entry.name}-{chosen.file_name}")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{file_name}"}
        return StreamingResponse(chosen.write(home, entry), 200, headers, chosen.media_type)

    return router
