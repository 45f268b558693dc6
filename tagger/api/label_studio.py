"""Serves the tree that Label Studio's editor loads, from the annotator's browser."""

import hashlib
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse, Response

from tagger.api.http.status_codes import status_of
from tagger.errors import TaggerError
from tagger.services.home import Home
from tagger.services.label_studio.trees import TREE_PATH, served_tree

# Any site may ask, as the key alone grants access. Browsers ask anew each time, so revoking works.
_HEADERS = {"Access-Control-Allow-Origin": "*", "Cache-Control": "private, no-cache"}


def tree_routes(home: Home) -> APIRouter:
    """Makes the routes that serve the tree. Their paths start with /label-studio/."""
    router = APIRouter(include_in_schema=False)

    @router.get(TREE_PATH)
    def tree(
        request: Request, key: str = "", path: Annotated[list[str] | None, Query()] = None
    ) -> Response:
        try:
            content = served_tree(home, key, path[-1] if path else None)
        except TaggerError as error:
            return JSONResponse({"detail": str(error)}, status_of(error), _HEADERS)
        headers = _HEADERS | {"ETag": f'"{hashlib.sha256(content).hexdigest()[:32]}"'}
        if headers["ETag"] in request.headers.get("if-none-match", ""):
            return Response(None, 304, headers)
        return Response(content, 200, headers, "application/json")

    @router.options(TREE_PATH)
    def preflight() -> Response:
        """Some browsers ask before a public site reads from a private network."""
        return Response(None, 204, _HEADERS | {"Access-Control-Allow-Private-Network": "true"})

    return router
