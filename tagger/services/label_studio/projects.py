"""Finds or creates a taxonomy's project, and remembers requests that went unanswered."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from tagger.domain.progress import Progress
from tagger.errors import InputError, NotFoundError
from tagger.formats.label_studio.config import Config
from tagger.services.home import Home
from tagger.services.label_studio.client import Server, Studio, connected, refusal_status
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import label_studio
from tagger.storage.label_studio import ProjectLink

# How long a server may still be at work on a request whose answer never came.
PATIENCE_SECONDS = 60
PAUSE_SECONDS = 1


@dataclass
class StudioProject:
    """A taxonomy's project on a connected server, which may not exist there yet."""

    home: Home
    entry: TaxonomyEntry
    studio: Studio
    link: ProjectLink
    id: int = 0  # while it does not exist
    config: str = ""
    model_version: str = ""

    @property
    def url(self) -> str:
        return f"{self.studio.url}/projects/{self.id}"

    def save(self) -> None:
        with self.home.database.write() as connection:
            label_studio.save_link(connection, self.entry.pk, self.link)

    def find(self) -> bool:
        """Looks for the project, whatever address the server is reached by. Says if it is there."""
        with self.home.database.read() as connection:
            links = label_studio.links(connection, self.entry.pk)
        there = list(self.studio.projects()) if links else []
        for link in links:
            for each in there:
                lost = link.id is None and link.marker in (each.description or "")
                if lost or (link.id, link.created) == (each.id, str(each.created_at)):
                    self.link = link
                    self._take(self.studio.sdk.projects.get(id=each.id))
                    return True
        self.link = next((link for link in links if link.id is None), self.link)
        return False

    def adopt(self, id_: int) -> None:
        """Makes an existing project the taxonomy's project on its server."""
        if id_ not in (each.id for each in self.studio.projects()):
            raise NotFoundError(f"Label Studio has no project {id_} that this token can see.")
        remote = self.studio.sdk.projects.get(id=id_)
        taxonomy = load_taxonomy(self.home, self.entry)
        shown = Config(remote.label_config).revision_shown(taxonomy, self.entry.revision)
        self.link = ProjectLink(id=id_, created=str(remote.created_at), revision=shown)
        with self.home.database.write() as connection:
            if label_studio.linked_elsewhere(connection, self.entry.pk, self.link):
                raise InputError(
                    f"Project {id_} belongs to another taxonomy than {self.entry.name}."
                )
            for link in label_studio.links(connection, self.entry.pk):
                if link.is_same(self.link):
                    label_studio.remove_link(connection, link)
                    self.link, link.pk = link, 0
            label_studio.save_link(connection, self.entry.pk, self.link)
        self._take(remote)

    def create(self, config: Config) -> None:
        link = self.link
        link.marker = link.marker or f"tagger-{secrets.token_hex(6)}"
        link.revision, link.trees = self.entry.revision, [*link.trees, config.tree_digest]
        with self.noting_request():
            remote = self.studio.sdk.projects.create(
                title=f"Tagger: {self.entry.name}"[:50],
                description=f"Subjects from the taxonomy {self.entry.name} ({link.marker})",
                label_config=str(config),
            )
            self._take(remote)

    def _take(self, remote: Any) -> None:
        self.id, self.config = remote.id, remote.label_config
        self.model_version = remote.model_version or ""
        if self.link.id is None:
            self.link.id, self.link.created = remote.id, str(remote.created_at)
            self.link.unanswered_since = 0
            self.save()

    @contextmanager
    def noting_request(self, size_when_done: int = 0) -> Iterator[None]:
        """Notes a request before it is sent, so that even after a kill the next push awaits it."""
        link = self.link
        link.unanswered_since, link.size_when_done = time.time(), size_when_done
        self.save()
        try:
            yield
        except BaseException as error:
            undone = isinstance(error, httpx.ConnectError) or refusal_status(error)
            link.unanswered_since = 0 if undone else time.time()
            raise
        else:
            link.unanswered_since = 0
        finally:
            self.save()

    def await_unanswered(self, progress: Progress) -> bool:
        """Waits for a request that went unanswered, and says if it might yet be carried out."""

        def has_grown() -> bool:
            return sum(self.studio.counts(self.id)) >= self.link.size_when_done

        if not self.link.unanswered_since:
            return False
        left = self.link.unanswered_since + PATIENCE_SECONDS - time.time()
        arrived = _wait(has_grown if self.id else self.find, min(left, PATIENCE_SECONDS), progress)
        self.link.unanswered_since = 0
        self.save()
        return not arrived


def _wait(done: Callable[[], bool], seconds: float, progress: Progress) -> bool:
    start = time.monotonic()
    while not done():
        if (waited := time.monotonic() - start) >= seconds:
            return False
        progress("Waiting for Label Studio to finish the last push", waited, seconds)
        time.sleep(PAUSE_SECONDS)
    return True


@contextmanager
def opened(
    home: Home, entry: TaxonomyEntry, server: Server, chosen: int | None, progress: Progress
) -> Iterator[StudioProject]:
    """Connects to the server, and finds the taxonomy's project or adopts the `chosen` one.

    It holds a lock meanwhile, so that pushes and pulls take turns.
    """
    progress("Connecting to Label Studio", 0, 0)
    with home.database.lock("push"), connected(server) as studio:
        project = StudioProject(home, entry, studio, ProjectLink())
        if chosen is None:
            project.find()
        else:
            project.adopt(chosen)
        yield project
