"""The routes that sign in, sign out and create the first admin, with their forms."""

import asyncio
import re
from functools import partial
from html import escape
from string import Template
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from tagger.api.http.status_codes import status_of
from tagger.errors import TaggerError
from tagger.resources import asset_text
from tagger.services.accounts import accounts
from tagger.services.accounts.credentials import MIN_PASSWORD
from tagger.services.accounts.sign_in import SIGN_IN_LIFE, Passwords, sign_out
from tagger.services.home import Home

Field = Annotated[str, Form()]
MARK_SECONDS = 365 * 24 * 3600
_OWN_PAGE = re.compile(r"/(\w[^\s\\]*)?")
NO_ADMIN = "There is no admin yet. Open the set-up link that Tagger printed when it started."
USED_LINK = "This set-up link was already used, or replaced by a newer one when Tagger restarted."
WORDING = {
    "/login": {
        "heading": "Sign in",
        "button": "Sign in",
        "password_kind": "current-password",
        "hint": "Forgot your password? An admin can reset it.",
    },
    "/setup": {
        "heading": "Create the admin account",
        "button": "Create account",
        "password_kind": "new-password",
        "hint": f"Choose any name, and a password of at least {MIN_PASSWORD} characters.",
    },
}


def sign_in_routes(home: Home) -> APIRouter:
    router, passwords, in_turn = APIRouter(), Passwords(home), asyncio.Lock()
    cookie, template = accounts.cookie_name(home), Template(asset_text("sign_in.html"))
    mark_cookie, icon = f"{cookie}_known", asset_text("icon.svg")

    def form(
        request: Request, path: str, message: str = "", name: str = "", status: int = 200
    ) -> Response:
        typed = {"action": f"{path}?{request.url.query}", "message": message, "name": name}
        escaped = {key: escape(value) for key, value in typed.items()}
        page = template.substitute(WORDING[path] | escaped, icon=icon, icon_address=quote(icon))
        return HTMLResponse(page, status, {"Cache-Control": "no-store"})

    def enter(request: Request, name: str, password: str) -> Response:
        wanted = request.query_params.get("next", "")
        response = RedirectResponse(wanted if _OWN_PAGE.fullmatch(wanted) else "/", 303)
        # Uvicorn takes the address from X-Forwarded-For if a proxy on this machine sent that.
        address = request.client.host if request.client else ""
        made = passwords.sign_in(name, password, address, request.cookies.get(mark_cookie, ""))
        keep = partial(response.set_cookie, httponly=True, secure=request.url.scheme == "https")
        keep(cookie, made.token, max_age=int(SIGN_IN_LIFE.total_seconds()))
        keep(mark_cookie, made.mark, max_age=MARK_SECONDS, path="/login")
        return response

    @router.get("/login")
    def login_form(request: Request) -> Response:
        return form(request, "/login", NO_ADMIN if accounts.awaits_setup(home) else "")

    @router.post("/login")
    async def login(request: Request, name: Field = "", password: Field = "") -> Response:
        try:
            # Waiting here takes none of the threads that signed-in users' requests need.
            async with in_turn:
                return await run_in_threadpool(enter, request, name, password)
        except TaggerError as error:
            return form(request, "/login", str(error), name, status_of(error))

    @router.post("/logout")
    def logout(request: Request) -> Response:
        sign_out(home, request.cookies.get(cookie, ""))
        response = RedirectResponse("/login", 303)
        response.delete_cookie(cookie)
        return response

    @router.get("/setup")
    def setup_form(request: Request, token: str = "") -> Response:
        if accounts.awaits_setup(home, token):
            return form(request, "/setup")
        return form(request, "/login", USED_LINK, status=401)

    @router.post("/setup")
    def setup(
        request: Request, token: str = "", name: Field = "", password: Field = ""
    ) -> Response:
        try:
            accounts.create_first_admin(home, token, name, password)
            return enter(request, name, password)
        except TaggerError as error:
            return form(request, "/setup", str(error), name, status_of(error))

    return router
