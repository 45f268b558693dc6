import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tagger.domain.accounts import AccountRole
from tests.api.clients import client_of, new_home
from tests.support.samples import PASSWORD, SHIPS, STARS, locked_pdf, pdf
from tests.support.servers import eventually, serving


@pytest.fixture(scope="module")
def api(stock, tmp_path_factory):
    with client_of(new_home(stock, tmp_path_factory), serving, AccountRole.REVIEWER) as api:
        yield api


@pytest.fixture
def stranger(api):
    with httpx.Client(base_url=api.base_url, timeout=60) as client:
        yield client


def upload(api, name, content):
    return (
        api.post("/api/documents", files={"file": (name, content)}).raise_for_status().json()["id"]
    )


def test_upload_review_at_once_and_read_back(api):
    id_ = upload(api, "stars.pdf", content := pdf(STARS))
    address = f"/api/documents/{id_}"
    assert api.put(f"{address}/tags", json={"tags": ["arts", "music"]}).status_code == 200
    tags = eventually(lambda: api.get(address).json()["tags"])
    assert [tag["id"] for tag in tags if tag["selected"]] == ["science", "astronomy"]
    assert api.get(address).json()["labels"] == ["music"]
    assert api.get(f"/api/originals/{id_}").content == content
    assert api.get(f"/api/originals/{id_}/pages/1").content.startswith(b"\x89PNG")
    assert api.get(f"/api/originals/{id_}/pages/2").status_code == 404
    assert api.put(f"{address}/tags", json={"tags": [], "replaces": 0}).status_code == 409


def test_a_bad_file_blocks_no_other(api):
    bad, good = upload(api, "locked.pdf", locked_pdf()), upload(api, "ships.txt", SHIPS.encode())
    assert eventually(lambda: api.get(f"/api/documents/{good}").json()["tags"])
    assert "password" in eventually(lambda: api.get(f"/api/documents/{bad}").json()["problem"])


def test_bad_requests_name_their_cause(api):
    tags = f"/api/documents/{upload(api, 'a.txt', b'Some words')}/tags"
    replies = [
        (api.put(tags, json={"tags": ["nonsense"]}), 422, "nonsense"),
        (api.put(tags, json={}), 422, "tags"),
        (api.put(tags, json={"tags": ["x" * 2**21]}), 413, "larger than 1 MB"),
        (api.get("/api/documents/missing"), 404, "missing"),
        (api.get("/api/concepts?taxonomy=other"), 404, "subjects"),
        (api.post("/api/documents", files={"file": ("a.txt", b"")}), 422, "empty"),
    ]
    for reply, status, cause in replies:
        assert (reply.status_code, cause in reply.text) == (status, True), reply.text


def test_an_uploaded_page_is_only_ever_a_download(api):
    reply = api.get(f"/api/originals/{upload(api, 'ä.html', b'<script>alert(1)</script>')}")
    assert reply.headers["content-type"] == "application/octet-stream"
    assert reply.headers["content-disposition"].startswith("attachment")


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/review",
        "/admin",
        "/api/documents",
        "/api/documents/1",
        "/api/documents/1/tags",
        "/api/originals/1",
        "/api/concepts",
        "/api/export/jsonl",
        "/media/x.png",
        "/static/x.js",
        "/_stcore/health",
        "/_stcore/upload_file/a/b",
        "/health/",
        "/login/x",
        "/logout",
        "/api/documents/%2E%2E%2Fa",
        "/label-studio",
    ],
)
def test_strangers_get_nothing(stranger, path):
    for method in ("GET", "POST", "PUT"):
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert stranger.request(method, path, headers=headers).status_code == 401


def test_no_page_or_route_is_reached_through_the_keyed_folder(stranger):
    for rest in ("", "index.html", "%2E%2E/api/concepts", "a%0Ab"):
        assert stranger.get(f"/label-studio/{rest}").status_code in (400, 404)


def test_the_pages_socket_needs_a_sign_in_and_our_origin(api):
    address = f"ws://127.0.0.1:{api.base_url.port}/_stcore/stream"
    signed = {"Authorization": api.headers["Authorization"]}
    for headers in ({}, signed | {"Origin": "http://127.0.0.1:1"}):
        with pytest.raises(InvalidStatus):
            connect(address, additional_headers=headers)
    with connect(address, additional_headers=signed) as socket:
        assert socket.ping().wait(30)


def test_other_hosts_and_origins_are_refused(api):
    assert api.get("/api/concepts", headers={"Host": "other.example"}).status_code == 400
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        assert api.post("/api/documents", headers={"Origin": origin}).status_code == 403


def test_sign_in_and_out(stranger):
    login = stranger.get("/review?document=1", headers={"Accept": "text/html"}).headers["location"]
    wrong = stranger.post(login, data={"name": '"><b>', "password": "wrong"})
    assert (wrong.status_code, '"><b>' in wrong.text) == (401, False)
    form = {"name": "desk", "password": PASSWORD}
    assert stranger.post("/login?next=//other.example", data=form).headers["location"] == "/"
    right = stranger.post(login, data=form)
    assert right.headers["location"] == "/review?document=1"
    assert "HttpOnly" in right.headers["set-cookie"]
    assert stranger.get("/api/concepts").status_code == 200
    cookies = dict(stranger.cookies)
    stranger.post("/logout")
    stranger.cookies.update(cookies)
    assert stranger.get("/api/concepts").status_code == 401


def test_the_first_admin_needs_the_link(stranger):
    assert stranger.get("/setup").status_code == 401
    assert stranger.post("/setup", data={"name": "me", "password": PASSWORD}).status_code == 401


@pytest.mark.parametrize("route", ["concept-requests", "queue/next", "desk/corrections"])
def test_half_a_character_is_refused(api, route):
    body = b'{"label": "N", "desk": "\\ud83d", "id": "\\ud83d", "edition": 0, "note": "\\ud83d"}'
    for kind in "application/json", "application/json; profile=form":
        reply = api.post(f"/api/{route}", content=body, headers={"Content-Type": kind})
        assert (reply.status_code, "half of a character" in reply.text) == (422, True)
