"""Homes that are driven through Tagger's commands and its server."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import httpx
from filelock import FileLock

from benchmarks.corpus import first_records, tagger
from benchmarks.curves.corpus import Corpus
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import seconds
from tagger.domain.accounts import OPERATOR
from tagger.services.home import Home
from tagger.services.tagging.versions import ModelEntry, find_model
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training.schedule import Schedule, save_schedule
from tagger.settings import Settings
from tests.support.samples import PASSWORD
from tests.support.servers import environment, eventually, serving

ADMIN = "admin"
PATIENCE_SECONDS = 3600
UNBOUNDED_MINUTES = 1000


def wait(check: Callable[[], object], every: float = 0.03) -> None:
    eventually(check, PATIENCE_SECONDS, every)


@dataclass(frozen=True)
class Site:
    """A home, with the settings that its processes get."""

    folder: Path
    encoder: str
    device: str = "cpu"

    @classmethod
    def new(cls, parent: Path, encoder: str, device: str = "cpu") -> Site:
        """It has an admin, and starts no training by itself."""
        site = cls(parent / "home", encoder, device)
        site.run("user", "add", ADMIN, "--role", "admin", "--password-stdin", stdin=PASSWORD)
        with site.opened() as home:
            save_schedule(home, OPERATOR, Schedule(enabled=False))
        return site

    @property
    def _variables(self) -> dict[str, str]:
        return {"TAGGER_ENCODER": self.encoder, "TAGGER_DEVICE": self.device}

    def run(self, *arguments: object, stdin: str | None = None) -> str:
        return tagger(self.folder, *arguments, stdin=stdin, env=environment(**self._variables))

    def time(self, *arguments: object, repeats: int = 1) -> float:
        return seconds(lambda: self.run(*arguments), repeats)

    def train(self, method: str) -> float:
        """Returns the seconds. No time limit cuts the run short."""
        return self.time("train", "--method", method, "--force", "--minutes", UNBOUNDED_MINUTES)

    def copy(self, plan: Plan) -> Site:
        """So that no measurement gains from what another has stored."""
        return replace(self, folder=shutil.copytree(self.folder, plan.new_folder() / "home"))

    @contextmanager
    def opened(self) -> Iterator[Home]:
        home = Home(Settings(self.folder, self.encoder))
        try:
            yield home
        finally:
            home.database.engine.dispose()

    def model(self) -> ModelEntry:
        with self.opened() as home:
            return find_model(home, find_taxonomy(home))

    def token(self) -> str:
        return self.run("token", "add", ADMIN).strip()

    @contextmanager
    def served(self, token: str) -> Iterator[httpx.Client]:
        """A client of the running server. A reply that is no success raises an error."""
        with (
            serving(self.folder, **self._variables) as server,
            httpx.Client(
                base_url=server.url,
                auth=("", token),
                timeout=PATIENCE_SECONDS,
                event_hooks={"response": [httpx.Response.raise_for_status]},
            ) as api,
        ):
            yield api

    @contextmanager
    def served_without_worker(self) -> Iterator[httpx.Client]:
        with FileLock(self.folder / "worker.lock"), self.served(self.token()) as api:
            yield api


def tags_of(api: httpx.Client, id_: str) -> list[dict[str, Any]]:
    return list(api.get(f"/api/documents/{id_}").json()["tags"])


def tag_over_http(api: httpx.Client, files: dict[str, bytes]) -> list[str]:
    """Returns the documents' ids, once each has its proposals."""
    ids = [api.post("/api/documents", files={"file": f}).json()["id"] for f in files.items()]
    for id_ in ids:
        wait(partial(tags_of, api, id_))
    return ids


def warm_up(api: httpx.Client) -> None:
    """Returns once the worker has loaded its model and its reviews. The queue stays empty."""
    (id_,) = tag_over_http(api, {"first.txt": b"A first document, which waits for the model."})
    api.put(f"/api/documents/{id_}/tags", json={"tags": []})


def reviewed_home(parent: Path, encoder: str, corpus: Corpus, reviews: int) -> Site:
    """It holds the corpus's first training records, and has encoded nothing."""
    site = Site.new(parent, encoder)
    site.run("taxonomy", "import", corpus.folder / "taxonomy.tsv")
    site.run("add", first_records(corpus.folder, reviews, parent))
    return site


def trained_home(plan: Plan, corpus: Corpus, reviews: int, method: str, device: str) -> Site:
    """A copy of the one that is kept."""

    def build(folder: Path) -> None:
        replace(reviewed_home(folder, plan.encoder, corpus, reviews), device=device).train(method)

    kept = plan.kept(corpus.name, reviews, method, Path(plan.encoder).name, device, build=build)
    return Site(kept / "home", plan.encoder, device).copy(plan)
