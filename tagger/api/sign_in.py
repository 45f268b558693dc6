"""The sign-in and first-admin forms."""

import re
from html import escape
from string import Template
from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from tagger.api.status_codes import status_of
from tagger.errors import TaggerError
from tagger.resources import asset_text
from tagger.services import accounts
from tagger.services.home import Home

Field = Annotated[str, Form()]
_OWN_PAGE = re.compile(r"/(\w[^\s\\]*)?")
NO_ADMIN = "There is no admin yet. Open the set-up link that Tagger printed when it started."
USED_LINK = "This set-up link was already used, or replaced by a newer one when Tagger restarted."
WORDING = {
    "/login": {"heading": "Sign in", "button": "Sign in", "password_kind": "current-password"},
    "/setup": {
        "heading": "Create the admin account",
        "button": "Create account",
        "password_kind": "new-password",
    },
}


def sign_in_routes(home: Home) -> APIRouter:
    router, sign_in = APIRouter(), accounts.SignIn(home)
    cookie, template = accounts.cookie_name(home), Template(asset_text("sign_in.html"))

    def form(
        request: Request, path: str, message: str = "", name: str = "", status: int = 200
    ) -> Response:
        typed = {"action": f"{path}?{request.url.query}", "message": message, "name": name}
        page = template.substitute(WORDING[path] | {key: escape(typed[key]) for key in typed})
        return HTMLResponse(page, status, {"Cache-Control": "no-store"})

    def enter(request: Request, name: str, password: str) -> Response:
        wanted = request.query_params.get("next", "")
        response = RedirectResponse(wanted if _OWN_PAGE.fullmatch(wanted) else "/", 303)
        response.set_cookie(
            cookie,
            sign_in(name, password),
            max_age=int(accounts.SIGN_IN_LIFE.total_seconds()),
            httponly=True,
            secure=request.url.scheme == "https",
        )
        return response

    @router.get("/login")
    def login_form(request: Request) -> Response:
        return form(request, "/login", NO_ADMIN if accounts.awaits_setup(home) else "")

    @router.post("/login")
    def login(request: Request, name: Field = "", password: Field = "") -> Response:
        try:
            return enter(request, name, password)
        except TaggerError as error:
            return form(request, "/login", str(error), name, status_of(error))

    @router.post("/logout")
    def logout(request: Request) -> Response:
        accounts.sign_out(home, request.cookies.get(cookie, ""))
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
