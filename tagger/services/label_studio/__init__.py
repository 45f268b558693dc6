"""Pushes reviewed labels to a Label Studio server."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock

from tagger.domain.accounts import User
from tagger.domain.documents import ReadState
from tagger.domain.progress import Progress, silent
from tagger.errors import InputError, TaggerError
from tagger.files import write_whole
from tagger.formats.label_studio import Json, digest, labelling_config
from tagger.services.exported import tagged_keys
from tagger.services.home import Home
from tagger.services.label_studio_tasks import label_studio_tasks
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import options

TASKS_A_REQUEST = 500
CHARACTERS_A_REQUEST = 10_000_000
TIMEOUT_SECONDS = 120
_SAVED = "label-studio.json"


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(repr=False)


@dataclass
class PushReport:
    project_url: str
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    edited_there: int = 0

    def summary(self) -> str:
        kept = f" {self.edited_there:,} edited in Label Studio were left alone."
        counts = (
            f"{self.created:,} created, {self.updated:,} updated, {self.unchanged:,} unchanged."
        )
        return f"Tasks: {counts}{kept if self.edited_there else ''}"


def _checked(url: str, key: str) -> Server:
    url, key = url.strip().rstrip("/"), key.strip()
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.username:
        raise InputError("Label Studio's address must look like http://localhost:8080.")
    if not (key and key.isascii() and key.isprintable()):
        raise InputError("Give the token from Label Studio's Account & Settings page.")
    return Server(url, key)


def known_server(home: Home, actor: User) -> Server | None:
    """From the environment, or else as saved. A token is only ever used with its own address."""
    actor.require_admin()
    if home.settings.label_studio_url:
        if not home.settings.label_studio_key:
            raise InputError("LABEL_STUDIO_URL is set, so set LABEL_STUDIO_API_KEY too.")
        return _checked(home.settings.label_studio_url, home.settings.label_studio_key)
    saved = home.folder / _SAVED
    return Server(**json.loads(saved.read_bytes())) if saved.exists() else None


def save_server(home: Home, actor: User, url: str, key: str) -> Server:
    """Saves the address and token, in an owner-only file, once the server has accepted them."""
    actor.require_admin()
    server = _checked(url, key)
    with _client(server):
        write_whole(home.folder / _SAVED, json.dumps(asdict(server)).encode())
    return server


@contextmanager
def _client(server: Server) -> Iterator[Any]:
    # The SDK is slow to import, and only this needs it.
    import httpx
    from label_studio_sdk import LabelStudio
    from label_studio_sdk.core.api_error import ApiError

    stranger = TaggerError(f"{server.url} does not answer as Label Studio. Check the address.")
    # Never show or chain these errors: their text holds response headers, with a login cookie.
    try:
        client = LabelStudio(base_url=server.url, api_key=server.key, timeout=TIMEOUT_SECONDS)
        client.users.whoami()
        yield client
    except ApiError as error:
        if not isinstance(error.body, dict):
            raise stranger from None
        detail = str(error.body.get("validation_errors") or error.body.get("detail"))[:300]
        refused = "the token" if error.status_code == 401 else f"the request ({error.status_code})"
        raise TaggerError(f"Label Studio refused {refused}: {detail}") from None
    except json.JSONDecodeError:
        raise stranger from None
    except httpx.HTTPError as error:
        raise TaggerError(
            f"Label Studio did not answer at {server.url} ({type(error).__name__}). "
            "Check the address and that it is running. Pushing again duplicates nothing."
        ) from None


def push(
    home: Home, actor: User, entry: TaxonomyEntry, server: Server, progress: Progress = silent
) -> PushReport:
    """Pushing again duplicates nothing, and overwrites no edit made in Label Studio."""
    actor.require_admin()
    keys = tagged_keys(home, entry)
    progress("Connecting to Label Studio", 0, 0)
    with FileLock(home.folder / "push.lock"), _client(server) as client:
        project = _project(home, entry, server, client)
        report = PushReport(f"{server.url}/projects/{project}")
        listed = client.tasks.list(
            project=project, page_size=1000, fields="task_only", include="id,data"
        )
        there = {
            task.data.get("doc_id"): (task.id, task.data.get("labels_digest"), _wording(task.data))
            for task in listed
        }
        batch: list[Json] = []
        characters = 0
        # A file that is still unread has no text, so it waits for the next push.
        tasks = label_studio_tasks(home, entry, keys, (ReadState.READ, ReadState.FAILED))
        for number, task in enumerate(tasks):
            progress("Pushing to Label Studio", number, len(keys))
            if task["data"]["doc_id"] in there:
                _update(client, task, *there[task["data"]["doc_id"]], report)
                continue
            batch.append(task)
            characters += len(task["data"]["text"])
            report.created += 1
            if len(batch) == TASKS_A_REQUEST or characters > CHARACTERS_A_REQUEST:
                _import(client, project, batch)
                batch, characters = [], 0
        if batch:
            _import(client, project, batch)
    return report


def _import(client: Any, project: int, tasks: list[Json]) -> None:
    # Every import creates tasks, so the SDK must not repeat one by itself.
    client.projects.import_tasks(id=project, request=tasks, request_options={"max_retries": 0})


def _project(home: Home, entry: TaxonomyEntry, server: Server, client: Any) -> int:
    key = f"label_studio_project {entry.pk} {server.url}"
    config = labelling_config(load_taxonomy(home, entry))
    with home.database.read() as connection:
        saved = options.get(connection, key)
    # A server that was set up anew can reuse the id for someone else's project.
    projects = {(each.id, str(each.created_at)) for each in client.projects.list()} if saved else ()
    if saved and (saved["id"], saved["created"]) in projects:
        if saved["revision"] != entry.revision:
            client.projects.update(id=saved["id"], label_config=config)
    else:
        project = client.projects.create(title=f"Tagger: {entry.name}"[:50], label_config=config)
        saved = {"id": project.id, "created": str(project.created_at)}
    with home.database.write() as connection:
        options.put(connection, key, saved | {"revision": entry.revision})
    return int(saved["id"])


def _wording(data: Json) -> int:
    return hash((str(data.get("title")), str(data.get("text"))))


def _update(
    client: Any, task: Json, task_id: int, pushed: str | None, wording: int, report: PushReport
) -> None:
    data, wanted = task["data"], task["data"]["labels_digest"]
    if pushed != wanted:
        # The first annotation came with the task. Later ones are other people's.
        ours = min(client.annotations.list(id=task_id), key=lambda each: each.id, default=None)
        if ours is None or digest(ours.result or []) not in (pushed, wanted):
            report.edited_there += 1
            return
        client.annotations.update(id=ours.id, result=task["annotations"][0]["result"])
    elif wording == _wording(data):
        report.unchanged += 1
        return
    client.tasks.update(id=task_id, data=client.tasks.get(id=task_id).data | data)
    report.updated += 1
