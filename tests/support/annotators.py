"""Works in Label Studio as annotators do, and stands between it and Tagger."""

import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.support.samples import PASSWORD
from tests.support.servers import LABEL_STUDIO_USER

# On a reused connection, each reply comes 40 ms late.
_client = partial(httpx.Client, timeout=60, limits=httpx.Limits(max_keepalive_connections=0))


def ticks(*paths, control="subjects"):
    value = {"taxonomy": [path.split("/") if isinstance(path, str) else path for path in paths]}
    return [{"from_name": control, "to_name": "text", "type": "taxonomy", "value": value}]


def paths(answer):
    return ["/".join(path) for item in answer["result"] for path in item["value"]["taxonomy"]]


class Remote:
    """A project, read and changed without Tagger's code or the SDK."""

    def __init__(self, server, project_url=None):
        headers = {"Authorization": f"Token {server.key}"}
        self._http = _client(base_url=f"{server.url}/api", headers=headers)
        self.id = project_url and int(project_url.rpartition("/")[2])
        self._users, self._ids = {}, {}

    def call(self, method, path, body=None):
        reply = self._http.request(method, path, json=body)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def project(self, **changes):
        return self.call("PATCH" if changes else "GET", f"/projects/{self.id}/", changes or None)

    def listed(self):
        return self.call("GET", f"/tasks/?project={self.id}&fields=all")["tasks"]

    def task(self, doc_id):
        (task,) = (each for each in self.listed() if each["data"]["doc_id"] == doc_id)
        return task

    def task_id(self, doc_id):
        if doc_id not in self._ids:
            self._ids = {each["data"]["doc_id"]: each["id"] for each in self.listed()}
        return self._ids[doc_id]

    def answers(self, kind="annotations"):
        return {
            task["data"]["doc_id"]: [
                paths(each) for each in sorted(task[kind], key=lambda a: a["id"])
            ]
            for task in self.listed()
        }

    def account(self, email, **names):
        self._users = self._users or {each["email"]: each for each in self.call("GET", "/users/")}
        if email not in self._users:
            body = {"email": email, "username": email} | names
            self._users[email] = self.call("POST", "/users/", body)
        return self._users[email]["id"]

    def annotate(self, doc_id, result, by=LABEL_STUDIO_USER, **more):
        body = {"result": result, "completed_by": self.account(by)} | more
        return self.call("POST", f"/tasks/{self.task_id(doc_id)}/annotations/", body)["id"]

    def first_annotation(self, doc_id):
        return min(each["id"] for each in self.task(doc_id)["annotations"])

    def edit(self, annotation, result):
        self.call("PATCH", f"/annotations/{annotation}/", {"result": result})


def personal_token(url):
    with _client(base_url=url) as browser:
        browser.get("/user/login/")
        form = {"email": LABEL_STUDIO_USER, "password": PASSWORD}
        browser.post(
            "/user/login/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        )
        headers = {"X-CSRFToken": browser.cookies["csrftoken"]}
        for old in browser.get("/api/token/").json():
            browser.post("/api/token/blacklist/", json={"refresh": old["token"]}, headers=headers)
        return browser.post("/api/token/", headers=headers).json()["token"]


def sign_in(page, url):
    page.goto(f"{url}/user/login")
    page.locator("#email").fill(LABEL_STUDIO_USER)
    page.locator("#password").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@contextmanager
def proxy(url, meddle):
    """`meddle(request, forward)` returns the response, or None to hang up. Yields the address."""

    class Handler(BaseHTTPRequestHandler):
        def handle_request(self):
            content = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = dict(self.headers) | {"Accept-Encoding": "identity"}
            request = httpx.Request(self.command, url + self.path, headers=headers, content=content)
            response = meddle(request, partial(onward.send, request))
            if response is not None:
                with suppress(OSError):
                    self.send_response_only(response.status_code)
                    for name, value in response.headers.multi_items():
                        if name != "transfer-encoding":
                            self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(response.content)

        do_GET = do_POST = do_PATCH = do_DELETE = handle_request

    with (
        _client() as onward,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
