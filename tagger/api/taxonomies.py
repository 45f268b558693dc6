"""A taxonomy's concepts for the tree, and its reviewed labels as downloads."""

from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response, StreamingResponse

from tagger.errors import NotFoundError
from tagger.services.exports import FORMATS
from tagger.services.home import Home
from tagger.services.taxonomies import find_taxonomy, load_taxonomy


def taxonomy_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/concepts")
    def concepts(taxonomy: str | None = None) -> Response:
        """Rows of id, label, parents, other names and note; parents come before children."""
        loaded = load_taxonomy(home, find_taxonomy(home, taxonomy))
        return JSONResponse(
            [
                [c.id, c.label, c.parents, [*c.names[1:], *filter(None, [c.notation])], c.note]
                for c in loaded.concepts.values()
            ]
        )

    @router.get("/export/{name}")
    def export(name: str, taxonomy: str | None = None) -> Response:
        if name not in FORMATS:
            raise NotFoundError(f"The export formats are: {', '.join(FORMATS)}.")
        entry, chosen = find_taxonomy(home, taxonomy), FORMATS[name]
        file_name = quote(f"{entry.name}-{chosen.file_name}")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{file_name}"}
        return StreamingResponse(chosen.write(home, entry), 200, headers, chosen.media_type)

    return router
