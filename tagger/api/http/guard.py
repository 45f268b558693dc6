"""Checks the host, the origin, the sign-in and the size of every request, Streamlit's included."""

import base64
import re
from urllib.parse import urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagger.api.http.failures import failure, is_annif
from tagger.domain.accounts import User
from tagger.services.accounts import accounts
from tagger.services.home import Home
from tagger.settings import MAX_FILE_BYTES

PUBLIC_PATHS = ("/health", "/login", "/setup")
# Label Studio's editor asks these from another site, with a key that the routes check themselves.
KEYED_PREFIX = "/label-studio/"
UPLOAD_PATHS = re.compile(
    "/api/(documents|uploads|taxonomies|suggestions/file)|/_stcore/upload_file/.*"
)
TEXT_PATHS = re.compile("/api/(records|suggestions)|/v1/.*")
MAX_TEXT_BYTES, MAX_OTHER_BYTES = 20 * 2**20, 2**20
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
    "Referrer-Policy": "same-origin",
}


class Guard:
    """The middleware that refuses a request, or passes it on with its user and a size limit."""

    def __init__(self, app: ASGIApp, home: Home) -> None:
        self._app, self._home = app, home

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = await self._refusal(HTTPConnection(scope))
        if refusal is None:
            await self._app(scope, _limited(scope, receive), send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send_with_headers)

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        if _host_name(host) not in self._home.settings.hosts:
            return failure(path, 400, "This host name is not allowed. Add it to TAGGER_HOSTS.")
        if path.startswith(KEYED_PREFIX) and request.scope["type"] == "http":
            return None
        # Browsers name the origin of every cross-site write and WebSocket; other clients name none.
        if "origin" in headers and headers["origin"].lower().partition("://")[2] != host:
            return failure(path, 403, "Requests from other sites are not allowed.")
        if path in PUBLIC_PATHS:
            return None
        if user := await run_in_threadpool(self._user, request):
            request.state.user = user
            return None
        is_page = not (path.startswith("/api/") or is_annif(path))
        if is_page and "text/html" in headers.get("accept", ""):
            wanted = f"{path}?{request.url.query}".rstrip("?")
            query = "" if wanted == "/" else "?" + urlencode({"next": wanted})
            return RedirectResponse(f"/login{query}", 303)
        refusal = failure(path, 401, "Sign in, or send 'Authorization: Bearer TOKEN'.")
        # Some clients send a password only when asked. On a page, asking would open a dialog.
        if is_annif(path):
            refusal.headers.append("WWW-Authenticate", 'Basic realm="Tagger"')
        refusal.headers.append("WWW-Authenticate", "Bearer")
        return refusal

    def _user(self, request: HTTPConnection) -> User | None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        tokens = [given]
        if scheme.lower() != "bearer":
            # The cookie counts beside Basic, which may be meant for a proxy in front.
            cookie = request.cookies.get(accounts.cookie_name(self._home), "")
            tokens = [*(_password_and_name(given) if scheme.lower() == "basic" else ()), cookie]
        users = (accounts.user_of(self._home, token.strip()) for token in tokens if token)
        return next(filter(None, users), None)


def _password_and_name(encoded: str) -> list[str]:
    try:
        return base64.b64decode(encoded).decode(errors="replace").rsplit(":", 1)[::-1]
    except ValueError:
        return []


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _limited(scope: Scope, receive: Receive) -> Receive:
    limit = MAX_TEXT_BYTES if TEXT_PATHS.fullmatch(scope["path"]) else MAX_OTHER_BYTES
    limit = MAX_FILE_BYTES if UPLOAD_PATHS.fullmatch(scope["path"]) else limit
    declared = int(HTTPConnection(scope).headers.get("content-length", 0))
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        # The slack is for the multipart framing around a file.
        if max(declared, received) > limit + 2**16:
            raise HTTPException(413, f"The request is larger than {limit // 2**20} MB.")
        message = await receive()
        received += len(message.get("body", b""))
        return message

    return receive_within_limit
