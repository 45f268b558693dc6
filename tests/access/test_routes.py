"""Walks every route and page of one real server. A new one fails here until it is classified."""

from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from functools import cache
from types import SimpleNamespace
from unittest.mock import Mock

import httpx
import pytest
from fastapi.routing import iter_route_contexts
from starlette.routing import Route
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.web.server.starlette.starlette_app import create_streamlit_routes
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tagger.api.routes import http_api
from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.domain.jobs import JobKind
from tagger.domain.training.runs import TrainingRequest
from tagger.services.accounts import accounts
from tagger.services.accounts.sign_in import Passwords, sign_out
from tagger.services.intake import store_file
from tagger.services.label_studio.trees import new_tree_url, revoke_tree_keys
from tagger.services.taxonomy import concept_requests
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests
from tagger.ui import navigation
from tests.api.clients import bearer, new_home
from tests.support.records import add_rows
from tests.support.samples import PASSWORD, SHIPS, STARS, TAXONOMY
from tests.support.servers import serving_without_worker

PUBLIC, KEYED, REVIEWER, ADMIN = "public", "keyed", "reviewer", "admin"
FOREIGN_HOST, FOREIGN_ORIGIN = {"Host": "other.example"}, {"Origin": "http://other.example"}


@dataclass
class Call:
    """Who may call a route, and a request that is valid enough to get `status` from it."""

    who: str
    path: str
    status: int
    parts: dict


def call(who, path="", status=200, **parts):
    """A path that is empty, or only a query, is added to the route's own."""
    return Call(who, path, status, parts)


FILE = store_file.file_id(SHIPS.encode())
UPLOAD = {"file": ("new.txt", b"Some words")}
NONE, ADD = {"documents": "999"}, {"action": "add", "label": "Geology"}
PROJECT, SUBJECTS = "/v1/projects/subjects", "/api/taxonomies/subjects"

# No worker runs, so the texts to tag are empty, and the file has no pages yet.
ROUTES = {
    "GET /health": call(PUBLIC),
    "GET /login": call(PUBLIC),
    "POST /login": call(PUBLIC, status=303, data={"name": "admin", "password": PASSWORD}),
    "GET /setup": call(PUBLIC, status=401),  # there is an admin already
    "POST /setup": call(PUBLIC, status=401, data={"name": "second", "password": PASSWORD}),
    "POST /logout": call(REVIEWER, status=303),
    "GET /label-studio/tree": call(KEYED),
    "OPTIONS /label-studio/tree": call(KEYED, status=204),
    "GET /openapi.json": call(REVIEWER),
    "GET /docs": call(REVIEWER),
    "GET /docs/page.js": call(REVIEWER),
    "GET /docs/page.css": call(REVIEWER),
    "GET /api/documents": call(REVIEWER),
    "POST /api/documents": call(REVIEWER, files=UPLOAD),
    "POST /api/uploads": call(REVIEWER, files=UPLOAD),
    "POST /api/records": call(REVIEWER, json={"text": "A record", "labels": ["music"]}),
    "GET /api/documents/{id:text}": call(REVIEWER, "/api/documents/d"),
    "POST /api/documents/{id:text}/bin": call(REVIEWER, "/api/documents/d/bin", 204),
    "POST /api/documents/{id:text}/restore": call(REVIEWER, "/api/documents/d/restore", 204),
    "PUT /api/documents/{id:text}/tags": call(REVIEWER, "/api/documents/d/tags", json={"tags": []}),
    "GET /api/originals/{id}": call(REVIEWER, f"/api/originals/{FILE}"),
    "GET /api/originals/{id}/pages/{number}": call(REVIEWER, f"/api/originals/{FILE}/pages/1", 404),
    "POST /api/originals/{id}/pages/{number}/boxes": call(
        REVIEWER, f"/api/originals/{FILE}/pages/1/boxes", 404, json={"passage": "ferry"}
    ),
    "POST /api/suggestions": call(REVIEWER, json={"text": ""}),
    "POST /api/suggestions/file": call(REVIEWER, status=422, files={"file": ("a.txt", b"")}),
    "GET /api/reviews": call(REVIEWER),
    "GET /api/history/{id:text}": call(REVIEWER, "/api/history/d"),
    "GET /api/export/{name}": call(REVIEWER, "/api/export/jsonl?report=mine"),
    "POST /api/export/{name}": call(REVIEWER, "/api/export/jsonl", data={"documents": "1"}),
    "GET /api/export-reports/{token}": call(REVIEWER, "/api/export-reports/mine"),
    "GET /api/desk/sheet": call(REVIEWER, "?id=d"),
    "GET /api/desk/history": call(REVIEWER, "?id=d"),
    "GET /api/desk/activity": call(REVIEWER),
    "POST /api/desk/corrections": call(REVIEWER, json={"id": "d", "edition": 0, "title": "New"}),
    "POST /api/queue/next": call(REVIEWER, json={"desk": "a"}),
    "POST /api/queue/hold": call(REVIEWER, json={"desk": "a", "id": "d"}),
    "POST /api/queue/release": call(REVIEWER, json={"desk": "a"}),
    "GET /api/facets": call(REVIEWER),
    "GET /api/library": call(REVIEWER),
    "GET /api/library/counts": call(REVIEWER),
    "GET /api/library/keys": call(REVIEWER),
    "POST /api/library/accept": call(REVIEWER, json=NONE),
    "POST /api/library/withdraw": call(REVIEWER, json=NONE),
    "POST /api/library/bin": call(REVIEWER, json=NONE),
    "POST /api/library/restore": call(REVIEWER, json=NONE),
    "POST /api/library/erase": call(ADMIN, json=NONE),
    "GET /api/taxonomies": call(REVIEWER),
    "POST /api/taxonomies": call(ADMIN, "?dry_run=true", files={"file": ("more.tsv", TAXONOMY)}),
    "GET /api/taxonomies/{name}/concepts": call(REVIEWER, f"{SUBJECTS}/concepts"),
    "GET /api/taxonomies/{name}/concepts/{id:text}": call(REVIEWER, f"{SUBJECTS}/concepts/arts"),
    "GET /api/taxonomies/{name}/search": call(REVIEWER, f"{SUBJECTS}/search?query=art"),
    "GET /api/taxonomy": call(REVIEWER),
    "GET /api/taxonomy/export": call(REVIEWER, "?format=csv"),
    "GET /api/concepts": call(REVIEWER),
    "GET /api/concept": call(REVIEWER, "?id=arts"),
    "GET /api/retired-concepts": call(REVIEWER),
    "GET /api/concept-edits": call(REVIEWER),
    "POST /api/concept-edits/preview": call(ADMIN, json=ADD),
    "POST /api/concept-edits": call(ADMIN, json=ADD),
    "GET /api/concept-requests": call(REVIEWER),
    "POST /api/concept-requests": call(REVIEWER, json={"label": "Zoology"}),
    "POST /api/concept-requests/{pk}/accept": call(
        ADMIN, "/api/concept-requests/1/accept", json={"concept": "music"}
    ),
    "POST /api/concept-requests/{pk}/decline": call(
        ADMIN, "/api/concept-requests/2/decline", json={"reason": "Too narrow."}
    ),
    "GET /api/jobs": call(ADMIN),
    "GET /api/jobs/{id}": call(ADMIN, "/api/jobs/1"),
    "POST /api/jobs/{id}/cancel": call(ADMIN, "/api/jobs/1/cancel"),
    "POST /api/jobs": call(ADMIN, status=202, json={"kind": "calibrate"}),
    "GET /v1": call(REVIEWER),
    "GET /v1/": call(REVIEWER),
    "GET /v1/vocabs": call(REVIEWER),
    "GET /v1/projects": call(REVIEWER),
    "GET /v1/projects/{project_id}": call(REVIEWER, PROJECT),
    "POST /v1/projects/{project_id}/suggest": call(
        REVIEWER, f"{PROJECT}/suggest", data={"text": ""}
    ),
    "POST /v1/projects/{project_id}/suggest-batch": call(
        REVIEWER, f"{PROJECT}/suggest-batch", json={"documents": [{"text": ""}]}
    ),
    "POST /v1/projects/{project_id}/learn": call(REVIEWER, f"{PROJECT}/learn", 204, json=[]),
    "POST /v1/detect-language": call(REVIEWER, json={"text": "", "languages": ["en"]}),
}

# Streamlit's own, each with its status for a GET. Every method of them needs a sign-in.
STREAMLIT = {
    "": ("/index.html", 200),
    "/_stcore/health": ("", 200),
    "/_stcore/metrics": ("", 200),
    "/_stcore/host-config": ("", 200),
    "/_stcore/upload_file/{session_id}/{file_id}": ("/_stcore/upload_file/a/b", 200),
    "/_stcore/bidi-components/{path:path}": ("/_stcore/bidi-components/a/b.js", 404),
    "/_stcore/stream": ("", 200),
    "/_stcore/agent/interact": ("", 405),
    "/_stcore/agent/openapi.json": ("", 200),
    "/_stcore/agent/mcp": ("", 405),
    "/media/{file_id:path}": ("/media/a.png", 404),
    "/component/{path:path}": ("/component/a/b.js", 404),
    "/auth/login": ("", 302),
    "/auth/logout": ("", 302),
    "/oauth2callback": ("", 302),
}

PAGES = {
    "Upload": REVIEWER,
    "Review": REVIEWER,
    "Document": REVIEWER,
    "Library": REVIEWER,
    "Taxonomy": REVIEWER,
    "Export": REVIEWER,
    "Account": REVIEWER,
    "Admin": ADMIN,
}


@pytest.fixture(scope="module")
def site(stock, tmp_path_factory):
    entry = find_taxonomy(home := new_home(stock, tmp_path_factory))
    add_rows(home, [{"id": "d", "text": STARS}])
    store_file.add_file(home, OPERATOR, "ships.txt", SHIPS.encode())
    for label in ("Songs", "Ferns"):
        concept_requests.request_concept(home, OPERATOR, entry, label)
    requests.request_job(home, OPERATOR, entry, TrainingRequest(JobKind.TRAIN))
    tokens = {role: bearer(home, role, AccountRole(role)) for role in (REVIEWER, ADMIN)}
    with serving_without_worker(home.folder) as server, httpx.Client(base_url=server.url) as client:
        client.timeout = 60
        yield SimpleNamespace(
            home=home, entry=entry, client=client, tokens=tokens, passwords=Passwords(home)
        )
        assert "Traceback" not in server.log.read_text()


def signed_in(site, name):
    token = site.passwords.sign_in(name, PASSWORD).token
    return {"Cookie": f"{accounts.cookie_name(site.home)}={token}"}


def every_call():
    """Those of the routes, of the pages' addresses, and of Streamlit, by method and template."""
    calls = ROUTES | {"GET /": call(REVIEWER)}
    calls |= {f"GET /{title.lower()}": call(REVIEWER) for title in PAGES}  # an empty frame
    return calls | {f"GET {route}": call(REVIEWER, *rest) for route, rest in STREAMLIT.items()}


@cache
def other_methods():
    routes = [each for each in create_streamlit_routes(Mock()) if isinstance(each, Route)]
    return {
        f"{method} {route.path}": call(REVIEWER, *STREAMLIT[route.path])
        for route in routes
        for method in route.methods - {"GET"}
    }


def classed(calls, *who):
    return {name: each for name, each in calls.items() if each.who in who}


def walk(site, calls, headers, query=""):
    statuses = {}
    for name, each in calls.items():
        method, _, template = name.partition(" ")
        path = each.path if each.path.startswith("/") else template + each.path
        site.client.cookies.clear()
        reply = site.client.request(method, path + query, headers=headers, **each.parts)
        statuses[name] = reply.status_code
    return statuses


def allowed(calls):
    return {name: each.status for name, each in calls.items()}


def guarded():
    return classed(every_call() | other_methods(), REVIEWER, ADMIN)


def test_every_route_and_page_is_classified(site):
    routes = iter_route_contexts(http_api(site.home).routes)
    assert {f"{method} {each.path}" for each in routes for method in each.methods} == set(ROUTES)
    assert {each.path for each in create_streamlit_routes(Mock())} == set(STREAMLIT)
    assert set(navigation.PAGES) == set(map(str.lower, PAGES))


def test_a_stranger_gets_only_the_public_routes(site):
    public = classed(ROUTES, PUBLIC)
    assert walk(site, guarded() | public, {}) == dict.fromkeys(guarded(), 401) | allowed(public)


def test_a_reviewer_gets_all_but_the_admins_routes(site):
    calls = classed(every_call(), REVIEWER, ADMIN)
    refused = dict.fromkeys(classed(calls, ADMIN), 403)
    assert walk(site, calls, site.tokens[REVIEWER]) == allowed(calls) | refused


def test_an_admin_gets_every_route(site):
    calls = classed(every_call(), REVIEWER, ADMIN)
    assert walk(site, calls, site.tokens[ADMIN]) == allowed(calls)


def test_an_admins_browser_gets_nothing_for_another_site_or_host(site):
    cookie, calls = signed_in(site, ADMIN), guarded() | classed(ROUTES, PUBLIC)
    assert walk(site, calls, cookie | FOREIGN_ORIGIN) == dict.fromkeys(calls, 403)
    calls |= classed(ROUTES, KEYED)
    assert walk(site, calls, cookie | FOREIGN_HOST) == dict.fromkeys(calls, 400)
    # Streamlit's own refusals have the same statuses, so these name the guard as the cause.
    assert "TAGGER_HOSTS" in site.client.get("/", headers=cookie | FOREIGN_HOST).text
    assert "other sites" in site.client.get("/", headers=cookie | FOREIGN_ORIGIN).text


def test_a_key_opens_the_keyed_routes_from_any_site_and_nothing_else(site):
    keyed, tree = classed(ROUTES, KEYED), "GET /label-studio/tree"
    key = new_tree_url(site.home, site.entry, "").partition("key=")[2]
    assert walk(site, keyed, FOREIGN_ORIGIN, f"?key={key}") == allowed(keyed)
    assert set(walk(site, keyed, FOREIGN_HOST, f"?key={key}").values()) == {400}
    assert set(walk(site, guarded(), {"Authorization": f"Bearer {key}"}).values()) == {401}
    for headers in ({}, *site.tokens.values()):
        assert walk(site, keyed, headers) == allowed(keyed) | {tree: 403}
    revoke_tree_keys(site.home, OPERATOR, site.entry)
    assert walk(site, keyed, {}, f"?key={key}")[tree] == 403


def test_a_revoked_token_and_a_disabled_account_get_nothing(site):
    home, revoked = site.home, bearer(site.home, "leaver", AccountRole.ADMIN)
    (first,) = accounts.list_api_tokens(home, OPERATOR, "leaver")
    kept = {"Authorization": f"Bearer {accounts.add_api_token(home, OPERATOR, 'leaver')}"}
    cookie = signed_in(site, "leaver")
    for headers in (revoked, kept, cookie):
        assert site.client.get("/api/jobs", headers=headers).status_code == 200
    accounts.revoke_api_token(home, OPERATOR, first.pk)
    assert walk(site, guarded(), revoked) == dict.fromkeys(guarded(), 401)
    accounts.set_disabled(home, OPERATOR, "leaver", True)
    for headers in (kept, cookie):
        assert walk(site, guarded(), headers) == dict.fromkeys(guarded(), 401)


def test_streamlits_api_for_agents_is_off(site):
    for path in ("/_stcore/agent/interact", "/_stcore/agent/mcp"):
        reply = site.client.post(path, json={}, headers=site.tokens[ADMIN])
        assert reply.is_client_error and "enableAgentApi" in reply.text


@contextmanager
def open_tab(site, headers):
    """Speaks to the pages as a browser does. Gives a function from a page to all that it draws."""
    address = f"ws://127.0.0.1:{site.client.base_url.port}/_stcore/stream"
    with connect(address, additional_headers=headers, max_size=None) as socket:

        def draw(title):
            asked = BackMsg(rerun_script={"page_name": title.lower(), "query_string": "id=d"})
            socket.send(asked.SerializeToString())
            drawn = []
            while True:
                message = ForwardMsg.FromString(socket.recv(60))
                is_rerun = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
                if message.delta.HasField("new_element"):
                    drawn.append(message.delta.new_element)
                elif message.HasField("script_finished") and not is_rerun:
                    return drawn

        yield draw


def heading(drawn):
    assert [e.alert.body for e in drawn if e.alert.format == e.alert.ERROR] == []
    return next((each.heading.body for each in drawn if each.HasField("heading")), None)


@pytest.mark.parametrize("role", [REVIEWER, ADMIN])
def test_each_role_gets_its_pages(site, role):
    with open_tab(site, signed_in(site, role)) as draw:
        shown = {title for title in PAGES if heading(draw(title)) == title}
    assert shown == {title for title, who in PAGES.items() if who in (REVIEWER, role)}


def test_no_page_opens_for_a_stranger_or_another_site(site):
    cookie = signed_in(site, ADMIN)
    for headers in ({}, cookie | FOREIGN_ORIGIN):
        with pytest.raises(InvalidStatus, match="403"), open_tab(site, headers):
            pass
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade |= {"Sec-WebSocket-Key": "a" * 22 + "=="} | cookie
    for headers, status in ((upgrade, 101), (upgrade | FOREIGN_HOST, 403)):
        with site.client.stream("GET", "/_stcore/stream", headers=headers) as reply:
            assert reply.status_code == status


@pytest.mark.parametrize("ending", ["disabled", "signed out"])
def test_an_open_tab_loses_its_role_and_then_every_page(site, ending):
    home = site.home
    accounts.add_user(home, OPERATOR, ending, AccountRole.ADMIN, PASSWORD)
    with open_tab(site, cookie := signed_in(site, ending)) as draw:
        assert heading(draw("Admin")) == "Admin"
        accounts.change_role(home, OPERATOR, ending, AccountRole.REVIEWER)
        assert heading(draw("Admin")) not in ("Admin", None)
        if ending == "disabled":
            accounts.set_disabled(home, OPERATOR, ending, True)
        else:
            sign_out(home, cookie["Cookie"].partition("=")[2])
        for title in PAGES:
            drawn = draw(title)
            assert heading(drawn) is None
            assert "You are signed out" in drawn[-1].alert.body


@pytest.mark.parametrize("name", ['a"; filename="b.html', "a\r\nSet-Cookie: b=c", "ü%0d%0a;.txt"])
def test_a_files_name_stays_one_value_of_one_header(site, name):
    id_ = store_file.add_file(site.home, OPERATOR, name, f"About {name}".encode()).id
    reply = site.client.get(f"/api/originals/{id_}", headers=site.tokens[REVIEWER])
    header = Message()
    header["Content-Disposition"] = reply.headers["content-disposition"]
    assert (header.get_content_disposition(), "set-cookie" in reply.headers) == (
        "attachment",
        False,
    )
    assert header.get_filename() == name.replace("\r\n", "  ")
