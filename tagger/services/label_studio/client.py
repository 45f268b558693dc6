"""Talks to Label Studio through its SDK, and turns every failure into a plain message."""

import json
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx

from tagger.errors import TaggerError
from tagger.formats.label_studio.reading import FIELDS, Task, read_task
from tagger.formats.label_studio.tree import Json

TIMEOUT_SECONDS = 300
CONNECT_SECONDS = 10
TASKS_A_PAGE = 500


def _where(name: str, operator: str, value: int) -> Json:
    return {
        "filter": f"filter:tasks:{name}",
        "operator": operator,
        "type": "Number",
        "value": value,
    }


# Not by `total_annotations`, a stored count that can lag behind.
_ANNOTATED = _where("annotations_ids", "greater", 0)
_WITH_PREDICTIONS = f"{FIELDS},predictions"


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(repr=False)


class Studio(httpx.Auth):
    """A connection to a Label Studio server, with the SDK's client as `sdk`.

    It repeats no request itself, since each import makes tasks.
    """

    def __init__(self, server: Server, http: httpx.Client) -> None:
        # The SDK is slow to import, and its `LabelStudio` twice so, as that loads pandas.
        from label_studio_sdk.base_client import LabelStudioBase

        self.url, self._key, self._http = server.url, server.key, http
        self._authorization = ""  # as the SDK last sent it
        self._renewed: dict[str, str] = {}
        self.time = datetime.now(UTC)  # of the last reply, by the server's clock
        http.auth = self
        self.sdk: Any = LabelStudioBase(
            base_url=server.url, api_key=server.key, httpx_client=http, max_retries=0
        )
        owner = self.sdk.users.whoami()
        self.user: int | None = owner.id if owner.email else None  # None from a stranger

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response]:
        sent = request.headers.get("authorization", "")
        self._authorization = sent or self._authorization
        if sent in self._renewed:
            request.headers["authorization"] = self._renewed[sent]
        response = yield request
        # A personal token's five minutes can end on the way, or by the server's clock alone.
        if response.status_code == 401 and sent.startswith("Bearer ") and not _is_renewal(request):
            access = self.sdk.tokens.refresh(refresh=self._key).access
            request.headers["authorization"] = self._renewed[sent] = f"Bearer {access}"
            response = yield request
        if response.has_redirect_location:
            target = request.url.join(response.headers["location"])
            if (target.scheme, target.netloc) != (request.url.scheme, request.url.netloc):
                raise TaggerError(
                    f"{self.url} redirects to {target.scheme}://{target.netloc.decode()}, where "
                    "the token was not sent. If that is Label Studio, give that address."
                )
        if "date" in response.headers:
            self.time = parsedate_to_datetime(response.headers["date"]).replace(tzinfo=UTC)

    def projects(self) -> Iterator[Any]:
        """Yields the projects, with only their ids, times of creation and descriptions."""
        for page in self.sdk.projects.list(include="id,created_at,description").iter_pages():
            yield from page.items or ()
            if not page.response.next:  # the SDK would ask for one more, and fail
                return

    def pages(self, project: int, *, annotated: bool = False) -> Iterator[list[Task]]:
        """Yields a project's tasks in pages, by id, so that one deleted meanwhile hides no other.

        With `annotated`, only those that have annotations, and without their predictions.
        """
        filters, fields = ([_ANNOTATED], FIELDS) if annotated else ([], _WITH_PREDICTIONS)
        last = 0
        while page := self._tasks(project, fields, _where("id", "greater", last), *filters):
            yield page
            last = page[-1].id

    def task(self, project: int, id_: int) -> Task | None:
        return next(iter(self._tasks(project, _WITH_PREDICTIONS, _where("id", "equal", id_))), None)

    def _tasks(self, project: int, fields: str, *filters: Json) -> list[Task]:
        listed = self._list(project, filters, page_size=TASKS_A_PAGE, fields="all", include=fields)
        # A filter on annotations can list a task once for each.
        return list(map(read_task, {raw["id"]: raw for raw in listed["tasks"]}.values()))

    def _list(self, project: int, filters: Sequence[Json], **options: str | int) -> Any:
        query = json.dumps({"filters": {"conjunction": "and", "items": filters}})
        given = {"project": project, "resolve_uri": "false", "query": query, **options}
        return self._request(self._http.get, "tasks/", params=given).json()

    def import_tasks(self, project: int, body: bytes) -> None:
        self._request(self._http.post, f"projects/{project}/import", content=body)

    def _request(self, send: Callable[..., httpx.Response], path: str, **options: Any) -> Any:
        """Sends a request past the SDK, for tasks in bulk.

        The SDK's own calls would walk every task, while the server waits.
        """
        from label_studio_sdk.core.api_error import ApiError

        headers = {"Authorization": self._authorization, "Content-Type": "application/json"}
        reply = send(f"{self.url}/api/{path}", headers=headers, **options)
        if not reply.is_success:
            is_json = "json" in reply.headers.get("content-type", "")
            raise ApiError(status_code=reply.status_code, body=reply.json() if is_json else None)
        return reply

    def counts(self, project: int, *, annotated: bool = False) -> tuple[int, int]:
        """Counts a project's tasks, and their predictions."""
        listed = self._list(project, [_ANNOTATED] * annotated, page_size=1, include="id")
        return listed["total"], listed["total_predictions"]

    def emails(self) -> dict[int | None, str]:
        return {each.id: each.email for each in self.sdk.users.list()}

    def accounts_by_name(self) -> dict[str, int]:
        """Maps e-mail addresses, user names and full names, in lower case, to accounts' ids.

        A name that two accounts share is left out.
        """
        owners: dict[str, set[int]] = {}
        for each in self.sdk.users.list():
            for name in (each.email, each.username, f"{each.first_name} {each.last_name}"):
                owners.setdefault((name or "").strip().casefold(), set()).add(each.id)
        return {name: min(ids) for name, ids in owners.items() if name and len(ids) == 1}


def _is_renewal(request: httpx.Request) -> bool:
    return request.url.path.endswith("/token/refresh/")


def refusal_status(error: BaseException) -> int | None:
    """Returns the HTTP status if Label Studio itself, and not a proxy, turned the request down."""
    from label_studio_sdk.core.api_error import ApiError

    if isinstance(error, ApiError) and isinstance(error.body, dict):
        return error.status_code if error.status_code not in (502, 503, 504) else None
    return None


@contextmanager
def connected(server: Server) -> Iterator[Studio]:
    """Connects to a server, and turns a failed request into an error with a plain message."""
    from label_studio_sdk.core.api_error import ApiError

    # Label Studio's own server, which has no https, delays each reply on a reused connection.
    reused = int(server.url.startswith("https:"))
    http = httpx.Client(
        limits=httpx.Limits(max_keepalive_connections=reused),
        timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
    )
    stranger = f"{server.url} does not answer as Label Studio. Check the address."
    silent = (
        f"Label Studio did not answer at {server.url} ({{}}). "
        "Check the address and that it is running. Trying again duplicates nothing."
    )
    recognised = False
    try:
        with http:
            studio = Studio(server, http)
            if recognised := studio.user is not None:
                yield studio
                return
        problem = stranger
    except ApiError as error:
        status = refusal_status(error)
        if status and (recognised or (status in (401, 403) and "detail" in error.body)):
            detail = str(error.body.get("validation_errors") or error.body.get("detail"))
            refused = "the token" if status == 401 else f"the request ({status})"
            problem = f"Label Studio refused {refused}: {detail.replace(server.key, '…')[:300]}"
        elif recognised or (error.status_code or 0) > 501:
            problem = silent.format(f"status {error.status_code}")
        else:
            problem = stranger
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        problem = silent.format("untrusted certificate" if untrusted else type(error).__name__)
    except (ValueError, AttributeError, TypeError) as error:  # the SDK's, at a stranger's reply
        if recognised and not isinstance(error, json.JSONDecodeError):
            raise
        problem = stranger
    # Never show or chain the SDK's errors: their text holds response headers, with a login cookie.
    raise TaggerError(problem) from None
