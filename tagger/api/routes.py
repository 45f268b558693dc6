"""Gathers the routes: the public ones, which the OpenAPI description holds, and the pages' own."""

import json
from contextlib import suppress
from functools import partial
from typing import Literal

from fastapi import Depends, FastAPI, Request
from pydantic import BaseModel
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from tagger.api.annif.routes import FORM, annif_routes
from tagger.api.http.failures import handle_failures
from tagger.api.http.waiting import WaitingRoom
from tagger.api.label_studio import tree_routes
from tagger.api.pages.desk import desk_routes
from tagger.api.pages.editing import editing_routes
from tagger.api.pages.library import library_routes
from tagger.api.pages.queue import queue_routes
from tagger.api.pages.sign_in import sign_in_routes
from tagger.api.public.concepts import concept_routes
from tagger.api.public.documents import document_routes
from tagger.api.public.exports import export_routes
from tagger.api.public.jobs import job_routes
from tagger.api.public.originals import original_routes
from tagger.api.public.reviews import review_routes
from tagger.api.public.spec import methods_of, spec_routes
from tagger.api.public.suggestions import suggestion_routes
from tagger.api.public.taxonomies import taxonomy_routes
from tagger.api.public.uploads import upload_routes
from tagger.errors import InputError
from tagger.services.home import Home

PATHS = ("/health", "/login", "/logout", "/setup", "/openapi.json", "/docs", "/v1")
FOLDERS = ("/api", "/docs", "/v1", "/label-studio")
_FORMS = (FORM, "multipart/form-data")


class Health(BaseModel):
    status: Literal["ok"]


async def _refuse_half_characters(request: Request) -> None:
    """Refuses JSON that spells half of a character, which no UTF-8 text can hold."""
    if not request.headers.get("content-type", "").lower().startswith(_FORMS):
        try:
            with suppress(json.JSONDecodeError, UnicodeDecodeError):
                json.dumps(await request.json(), ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise InputError("The text has half of a character (a lone surrogate).") from None
        except RecursionError, ValueError:
            raise InputError("The JSON is nested too deeply, or has a huge number.") from None


def http_api(home: Home) -> FastAPI:
    api = FastAPI(
        openapi_url=None,
        dependencies=[Depends(_refuse_half_characters)],
        generate_unique_id_function=lambda route: route.name,
    )
    handle_failures(api, partial(methods_of, api))

    @api.get("/health", tags=["Server"], openapi_extra={"security": []})
    async def health() -> Health:
        """Needs no token."""
        return Health(status="ok")

    room = WaitingRoom()
    for public in (
        document_routes(home),
        upload_routes(home),
        original_routes(home),
        suggestion_routes(home, room),
        review_routes(home),
        concept_routes(home),
        taxonomy_routes(home),
        export_routes(home),
        job_routes(home),
        annif_routes(home, room),
    ):
        api.include_router(public)
    for private in (
        spec_routes(api),
        sign_in_routes(home),
        desk_routes(home),
        queue_routes(home),
        library_routes(home),
        editing_routes(home),
        tree_routes(home),
    ):
        api.include_router(private, include_in_schema=False)
    return api


def http_routes(api: FastAPI) -> list[BaseRoute]:
    """Lists the routes that lead to the API. Every other path is Streamlit's."""
    return [Route(path, api) for path in (*PATHS, *(f"{each}/{{rest:text}}" for each in FOLDERS))]


def allow_any_id(app: ASGIApp, api: FastAPI) -> ASGIApp:
    """Wraps the app, so that an API path with ".." or NUL in it goes straight to the API.

    Streamlit serves files, so it refuses "a/../b". Our paths hold ids, and name no file.
    """

    async def choose(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"] if scope["type"] == "http" else ""
        is_odd = path.startswith(("/api/", "/v1/")) and (".." in path or "\0" in path)
        await (api if is_odd else app)(scope, receive, send)

    return choose
