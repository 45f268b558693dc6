"""The OpenAPI description of the public routes, and the page that shows it."""

from functools import cache
from importlib.metadata import version
from string import Template
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import compile_path

from tagger.api.http.failures import PROBLEM_JSON, Failure, Problem, is_annif
from tagger.resources import asset_text

DESCRIPTION = (
    "Send a token from the Account page, or from `tagger token add NAME`, as Bearer or Basic. "
    "A list has `items`, a `cursor` to send back for what follows, and `more`."
)
TAGS = {
    "Documents": "Files and records that are stored, read and tagged.",
    "Suggestions": "Tags for a text or a file that is not stored.",
    "Reviews": "What people decided.",
    "Taxonomies": "Concepts and their hierarchy.",
    "Exports": "Labels as files.",
    "Jobs": "Training and calibration.",
    "Annif": "Annif's protocol. A project's id is its taxonomy's name.",
    "Server": "For monitors.",
}
SECURITY = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "An API token."},
    "basic": {"type": "http", "scheme": "basic", "description": "The token as password or name."},
}
CAUSES = {
    400: "The request is malformed, or its Host is not allowed.",
    401: "There is no valid token.",
    403: "It comes from another site, or needs an admin.",
    404: "The document, taxonomy or other thing that it names does not exist.",
    409: "It conflicts with what is stored, or with a newer change.",
    413: "It is past a limit.",
    415: "The body is of another media type.",
    422: "A value or a file cannot be used.",
    503: "The worker, the database or the home folder cannot be used just now.",
}
SCRIPTS = ("elements.js", "api/schemas.js", "api/calls.js", "api/page.js")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:"
)


def _statuses(path: str, operation: dict[str, Any]) -> list[int]:
    if operation.get("security") == []:
        return [400, 403]
    statuses = [400, 401, 403, 503]
    if "parameters" in operation or "requestBody" in operation:
        statuses += [404] if is_annif(path) else [404, 422]
    if "requestBody" in operation:
        statuses += [409, 413, 415] if is_annif(path) else [409, 413]
    return sorted(statuses)


def _finish(path: str, operation: dict[str, Any]) -> None:
    media_type, model = (PROBLEM_JSON, Problem) if is_annif(path) else ("application/json", Failure)
    content = {media_type: {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}}
    replies = operation["responses"]
    replies.pop("422", None)
    replies |= {
        str(s): {"description": CAUSES[s], "content": content} for s in _statuses(path, operation)
    }
    operation["summary"] = operation["summary"].capitalize()
    for parameter in operation.get("parameters", ()):
        # An address cannot spell null: the parameter is left out.
        if choices := parameter["schema"].pop("anyOf", None):
            parameter["schema"] |= choices[0]


@cache
def describe(api: FastAPI) -> dict[str, Any]:
    """Builds the OpenAPI description, with each route's failures and the ways to send a token."""
    tags = [{"name": name, "description": about} for name, about in TAGS.items()]
    spec = get_openapi(
        title="Tagger",
        version=version("tagger"),
        description=DESCRIPTION,
        routes=api.routes,
        tags=tags,
    )
    for path, operations in spec["paths"].items():
        for operation in operations.values():
            _finish(path, operation)
    schemas = spec["components"]["schemas"]
    for unused in ("HTTPValidationError", "ValidationError"):
        del schemas[unused]
    schemas |= {model.__name__: model.model_json_schema() for model in (Failure, Problem)}
    spec["components"]["securitySchemes"] = SECURITY
    return spec | {"security": [{name: []} for name in SECURITY]}


def methods_of(api: FastAPI, path: str) -> list[str]:
    """Lists the methods that the description gives for a path; none if it is not public."""
    for template, operations in describe(api)["paths"].items():
        if compile_path(template)[0].match(path):
            return [method.upper() for method in operations]
    return []


def spec_routes(api: FastAPI) -> APIRouter:
    router = APIRouter()

    @router.get("/openapi.json")
    def spec() -> Response:
        return JSONResponse(describe(api))

    @router.get("/docs")
    def page() -> Response:
        icon = asset_text("icon.svg")
        html = Template(asset_text("api/page.html")).substitute(icon_address=quote(icon))
        return HTMLResponse(html, headers={"Content-Security-Policy": POLICY})

    @router.get("/docs/page.js")
    def script() -> Response:
        code = "\n".join(map(asset_text, SCRIPTS))
        return Response(code, media_type="text/javascript")

    @router.get("/docs/page.css")
    def style() -> Response:
        return Response(asset_text("api/page.css"), media_type="text/css")

    return router
