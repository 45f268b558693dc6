"""The one error boundary. Annif's routes answer in its format, and the others in ours."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tagger.api.http.status_codes import status_of
from tagger.domain.documents import storable
from tagger.errors import TaggerError, explained

PROBLEM_JSON = "application/problem+json"
LISTED_FAULTS, RETRY_SECONDS = 5, 5


class Failure(BaseModel):
    detail: str = Field(description="The cause.", examples=["There is no document with the id 7."])


class Problem(BaseModel):
    type: str = Field(examples=["about:blank"])
    title: str = Field(examples=["Project not found"])
    detail: str = Field(examples=["Project 'x' not found"])
    status: int = Field(examples=[404])


def is_annif(path: str) -> bool:
    return path == "/v1" or path.startswith("/v1/")


def failure(path: str, status: int, detail: str, title: str = "") -> Response:
    """Makes the reply to a failed request, in the format that the path's clients expect."""
    headers, detail = {"Retry-After": str(RETRY_SECONDS)} if status == 503 else {}, storable(detail)
    if not is_annif(path):
        return JSONResponse({"detail": detail}, status, headers)
    status = 400 if status == 422 else status
    title = title or HTTPStatus(status).phrase
    problem = Problem(type="about:blank", title=title, detail=detail, status=status)
    return JSONResponse(problem.model_dump(), status, headers, PROBLEM_JSON)


def _fault(error: dict[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"The body is not JSON: {error['ctx']['error']}."
    place = ".".join(map(str, error["loc"][1:] or error["loc"]))
    hint = " Send it as application/json." if isinstance(error.get("input"), bytes) else ""
    return f"{place}: {error['msg']}.{hint}"


def handle_failures(api: FastAPI, methods_of: Callable[[str], list[str]]) -> None:
    """Makes the API answer each expected error with its status and its cause.

    `methods_of` lists the methods that a path allows.
    """

    @api.exception_handler(TaggerError)
    async def expected(request: Request, error: TaggerError) -> Response:
        path, status = request.scope["path"], status_of(error)
        return failure(path, status, str(error), "Project not found" if status == 404 else "")

    @api.exception_handler(OSError)
    async def disk(request: Request, error: OSError) -> Response:
        cause = f"The home folder cannot be used. {explained(error)}"
        return failure(request.scope["path"], 503, cause)

    @api.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        faults = map(_fault, error.errors()[:LISTED_FAULTS])
        return failure(request.scope["path"], 422, " ".join(faults))

    @api.exception_handler(ClientDisconnect)
    async def cut_off(request: Request, error: ClientDisconnect) -> Response:
        return failure(request.scope["path"], 400, "The request was cut off.")

    @api.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        response = failure(request.scope["path"], error.status_code, error.detail)
        response.headers.update(error.headers or {})
        # Starlette names the methods of only the first route that fits.
        if error.status_code == 405 and (methods := methods_of(request.scope["path"])):
            response.headers["Allow"] = ", ".join(methods)
        return response
