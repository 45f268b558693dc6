"""Times the loop on the command line, over HTTP and in Chromium, as Markdown table rows.

CORPUS holds taxonomy.tsv, train.jsonl.gz and test.jsonl.gz. The home gets REVIEWS of the training
records and a trained model. Each of the DOCUMENTS is then tagged once through each interface.
"""

import gzip
import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click
import httpx
from playwright.sync_api import Page, expect

from benchmarks.corpus import corpus_argument, first_records, tagger
from tagger.settings import DEFAULT_ENCODER
from tests.browser.steps import button, chromium_page, open_page, submit_account, upload
from tests.samples import PASSWORD
from tests.servers import eventually, serving

MANY_FILES = 100
REPEATS = 5
PATIENCE_SECONDS = 600


def timed(interface: str, work: str, action: Callable[[], object], repeats: int = 1) -> None:
    """Prints the median time."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - started)
    click.echo(f"| {interface} | {work} | {statistics.median(seconds):.3g} |")


def command_line(home: Path, corpus: Path, reviews: int, documents: tuple[Path, ...]) -> None:
    def command(work: str, *arguments: object, repeats: int = 1) -> None:
        timed("Command", work, partial(tagger, home, *arguments), repeats)

    command("--help", "--help", repeats=REPEATS)
    command("taxonomy import", "taxonomy", "import", corpus / "taxonomy.tsv")
    command("add the reviews", "add", first_records(corpus, reviews, home.parent))
    command("status", "status", repeats=REPEATS)
    command("train", "train", "--force")
    command("calibrate", "calibrate")
    command("export label-studio", "export", "label-studio")
    for document in documents:
        command(f"extract {document.name}", "extract", document)
        command(f"suggest {document.name}", "suggest", document)


def tag_over_http(api: httpx.Client, files: dict[str, bytes]) -> list[str]:
    ids = [api.post("/api/documents", files={"file": f}).json()["id"] for f in files.items()]
    for id_ in ids:
        eventually(partial(tags_of, api, id_), PATIENCE_SECONDS, every=0.03)
    return ids


def tags_of(api: httpx.Client, id_: str) -> list[dict[str, Any]]:
    return list(api.get(f"/api/documents/{id_}").json()["tags"])


@contextmanager
def warm_server(trained: Path, interface: str) -> Iterator[httpx.Client]:
    """Serves a copy of the home, so that no interface gains from another's encodings."""
    home = shutil.copytree(trained, trained.with_name(interface))
    headers = {"Authorization": f"Bearer {tagger(home, 'token', 'add', 'admin').strip()}"}
    started = time.perf_counter()
    with (
        serving(home, TAGGER_ENCODER=DEFAULT_ENCODER) as server,
        httpx.Client(base_url=server.url, headers=headers, timeout=PATIENCE_SECONDS) as api,
    ):
        click.echo(f"| {interface} | start, to /health | {time.perf_counter() - started:.3g} |")
        (id_,) = tag_over_http(api, {"first.txt": b"A first document, which waits for the model."})
        click.echo(f"| {interface} | start, to first tags | {time.perf_counter() - started:.3g} |")
        api.put(f"/api/documents/{id_}/tags", json={"tags": []}).raise_for_status()
        yield api


def over_http(api: httpx.Client, documents: tuple[Path, ...], many: dict[str, bytes]) -> None:
    request = partial(timed, "HTTP")
    for document in documents:
        files = {document.name: document.read_bytes()}
        request(f"upload {document.name}, to tags", partial(tag_over_http, api, files))
    ids: list[str] = []
    request(f"upload {len(many)} texts, to tags", lambda: ids.extend(tag_over_http(api, many)))
    request("get a document", partial(tags_of, api, ids[0]), REPEATS)
    (copy,) = tag_over_http(api, {"copy.txt": b"Reprinted. " + next(iter(many.values()))})

    def correct() -> None:
        unlikely = tags_of(api, copy)[-1]["id"]
        api.put(f"/api/documents/{ids[0]}/tags", json={"tags": [unlikely]}).raise_for_status()
        eventually(
            lambda: any(t["selected"] for t in tags_of(api, copy) if t["id"] == unlikely),
            PATIENCE_SECONDS,
            every=0.03,
        )

    request("save a correction, to a near copy's new tags", correct)

    def save() -> None:
        api.put(f"/api/documents/{ids.pop()}/tags", json={"tags": []}).raise_for_status()

    request("save a review", save, REPEATS)
    request("export label-studio", lambda: api.get("/api/export/label-studio").raise_for_status())


def in_browser(page: Page, url: str, documents: tuple[Path, ...], many: dict[str, bytes]) -> None:
    step, shown = partial(timed, "Browser"), page.get_by_role("document", name="Document")

    def wait(check: Callable[[], object]) -> None:
        # Playwright's own waits back off to a poll a second, which would be timed too.
        eventually(check, PATIENCE_SECONDS, every=0.03)

    def tag(files: dict[str, bytes]) -> None:
        upload(page, files)
        wait(page.get_by_role("link", name=f"Review {len(files)} document").is_visible)
        wait(page.get_by_text("to tag").is_hidden)

    def review() -> None:
        page.get_by_role("banner").get_by_role("link", name="Review").click()
        wait(page.get_by_role("treeitem").filter(has_text="%").first.is_visible)

    def save_and_next() -> None:
        before = shown.inner_text()
        button(page, "Save and next").click()
        wait(lambda: shown.inner_text() != before)

    def sign_in() -> None:
        submit_account(page, f"{url}/upload", "admin")
        wait(page.get_by_text("In progress").is_visible)

    step("sign in, cold", sign_in)
    for document in documents:
        files = {document.name: document.read_bytes()}
        step(f"upload {document.name}, to tags", partial(tag, files))
        step(f"open the review of {document.name}", review)
        button(page, "Save and next").click()
        expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
        open_page(page, "Upload")
    step(f"upload {len(many)} texts, to tags", partial(tag, many))
    review()
    step("save, to the next document", save_and_next, REPEATS)


@click.command(help=__doc__)
@corpus_argument
@click.argument("reviews", type=click.IntRange(1))
@click.argument("documents", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(corpus: Path, reviews: int, documents: tuple[Path, ...]) -> None:
    with gzip.open(corpus / "test.jsonl.gz") as lines:
        records = list(map(json.loads, islice(lines, MANY_FILES)))
    many = {f"{n}.txt": f"{r['title']}\n{r['text']}".encode() for n, r in enumerate(records)}
    click.echo("| Interface | Work | Seconds |")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        command_line(home, corpus, reviews, documents)
        tagger(home, "user", "add", "admin", "--role", "admin", "--password-stdin", stdin=PASSWORD)
        with warm_server(home, "HTTP") as api:
            over_http(api, documents, many)
        with warm_server(home, "Browser") as api, chromium_page() as page:
            in_browser(page, str(api.base_url), documents, many)


if __name__ == "__main__":
    main()
