"""Gathers the routes, with their one error boundary."""

import json
from contextlib import suppress

from fastapi import Depends, FastAPI, Request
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
from tagger.api.uploads import upload_routes
from tagger.errors import InputError, TaggerError
from tagger.services.home import Home

PATHS = ("/health", "/login", "/logout", "/setup", "/api/{rest:path}", "/label-studio/{rest:path}")


async def _refuse_half_characters(request: Request) -> None:
    """JSON can spell half of a character, which no UTF-8 text can hold."""
    if "form" not in request.headers.get("content-type", ""):
        try:
            with suppress(json.JSONDecodeError, UnicodeDecodeError):
                json.dumps(await request.json(), ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise InputError("The text has half of a character (a lone surrogate).") from None


def http_routes(home: Home) -> list[BaseRoute]:
    api = FastAPI(openapi_url=None, dependencies=[Depends(_refuse_half_characters)])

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
        upload_routes,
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
