"""Gathers the routes, with their one error boundary."""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from tagger.api.desk import desk_routes
from tagger.api.documents import document_routes
from tagger.api.editing import editing_routes
from tagger.api.exports import export_routes
from tagger.api.library import library_routes
from tagger.api.originals import original_routes
from tagger.api.queue import queue_routes
from tagger.api.sign_in import sign_in_routes
from tagger.api.status_codes import status_of
from tagger.api.taxonomies import taxonomy_routes
from tagger.errors import TaggerError
from tagger.services.home import Home

PATHS = ("/health", "/login", "/logout", "/setup", "/api/{rest:path}")


def http_routes(home: Home) -> list[BaseRoute]:
    api = FastAPI(openapi_url=None)

    @api.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @api.exception_handler(TaggerError)
    def expected(request: Request, error: TaggerError) -> Response:
        return JSONResponse({"detail": str(error)}, status_of(error))

    @api.exception_handler(OSError)
    def disk(request: Request, error: OSError) -> Response:
        return JSONResponse({"detail": f"The home folder cannot be used: {error.strerror}."}, 503)

    for routes in (
        sign_in_routes,
        document_routes,
        original_routes,
        desk_routes,
        queue_routes,
        library_routes,
        taxonomy_routes,
        editing_routes,
        export_routes,
    ):
        api.include_router(routes(home))
    # Every other path is Streamlit's.
    return [Route(path, api) for path in PATHS]
