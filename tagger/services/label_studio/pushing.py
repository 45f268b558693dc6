"""Sends documents to Label Studio, and brings the tasks that are there up to date."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

from tagger.domain.accounts import User
from tagger.domain.documents import ReadState
from tagger.domain.library import Shelf
from tagger.domain.progress import Progress, silent
from tagger.formats.label_studio.reading import Task
from tagger.formats.label_studio.tasks import VERSION_PREFIX
from tagger.formats.label_studio.tree import Json
from tagger.services.exports.label_studio_tasks import (
    OutgoingTask,
    label_studio_tasks,
    outgoing_tasks,
)
from tagger.services.home import Home
from tagger.services.label_studio.batches import prepared_ahead
from tagger.services.label_studio.changes import Changes, changes
from tagger.services.label_studio.client import Server, refusal_status
from tagger.services.label_studio.configuring import checked_tree_address, configure
from tagger.services.label_studio.duplicates import DuplicateTasks
from tagger.services.label_studio.matching import tagging_of
from tagger.services.label_studio.projects import StudioProject, opened
from tagger.services.library.status_counts import count_documents
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.documents import bin
from tagger.storage.library import browsing


@dataclass
class PushReport:
    project_url: str = ""
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    edited_there: int = 0
    warnings: list[str] = field(default_factory=list)

    def summary(self) -> str:
        kept = f" {self.edited_there:,} edited in Label Studio kept those edits."
        counts = (
            f"{self.created:,} created, {self.updated:,} updated, {self.unchanged:,} unchanged."
        )
        return f"Tasks: {counts}{kept if self.edited_there else ''}"


def push(
    home: Home,
    actor: User,
    entry: TaxonomyEntry,
    server: Server,
    progress: Progress = silent,
    *,
    reviewed_only: bool = False,
    tree_address: str | None = None,
    project_id: int | None = None,
) -> PushReport:
    """Sends documents to the taxonomy's project, and brings the tasks there up to date.

    Pushing again duplicates nothing, and overwrites no edit made in Label Studio.

    `tree_address` is Tagger's, from which the editor then loads the tree; "" puts the tree in the
    config. It and `project_id` are remembered.
    """
    actor.require_admin()
    address = tree_address and checked_tree_address(tree_address, server)
    shelves = [Shelf.REVIEWED, *([] if reviewed_only else [Shelf.TO_REVIEW, Shelf.AUTOMATIC])]
    with opened(home, entry, server, project_id, progress) as project:
        may_yet_arrive = project.await_unanswered(progress)
        warnings = configure(project, address)
        with home.database.read() as connection:
            keys = browsing.tagged(connection, entry.pk, shelves)
            # A file that is still unread has no text, so it waits for the next push.
            unread = {each.pk for each in bin.in_states(connection, keys, [ReadState.WAITING])}
        run = _Push(project, progress, len(keys))
        present = run.update_tasks()
        run.create_tasks([key for key in keys if key not in present and key not in unread])
        run.choose_model_version()
        if may_yet_arrive:
            _Push(project, progress, len(keys)).update_tasks()  # which removes any duplicates
    if not reviewed_only and (pending := count_documents(home, entry).pending):
        warnings.append(
            f"Documents that are not yet read or scored: {pending:,}. "
            "Let Tagger run, then push again to send their suggestions."
        )
    run.report.warnings = warnings
    return run.report


class _Push:
    def __init__(self, project: StudioProject, progress: Progress, total: int) -> None:
        self._project, self._sdk = project, project.studio.sdk
        self._home, self._entry = project.home, project.entry
        self._taxonomy = load_taxonomy(project.home, project.entry)
        self._accounts = project.studio.accounts_by_name()
        self._progress, self._done, self._total = progress, 0, total
        self._versions: Counter[str] = Counter()
        self.report = PushReport(project.url)

    def _advance(self, tasks: int) -> None:
        self._done += tasks
        self._progress("Pushing to Label Studio", self._done, self._total)

    def update_tasks(self) -> set[int]:
        """Brings the project's tasks up to date, and returns the keys of their documents."""
        present, duplicates = set(), DuplicateTasks(self._project)
        for page in self._project.studio.pages(self._project.id):
            predictions = []
            for here, there, made in self._plan(duplicates.remove_from(page)):
                present.add(here.tagging.document.pk)
                self._count_version(here.task)
                if made.data or made.replaces:
                    there, made = self._afresh(there)
                self._apply(here, there, made)
                predictions += [made.prediction | {"task": there.id}] if made.prediction else []
                self.report.updated += bool(made)
                self.report.edited_there += made.edited_there
                self.report.unchanged += not (made or made.edited_there)
                self._advance(1)
            if predictions:
                size = sum(self._project.studio.counts(self._project.id)) + len(predictions)
                with self._project.noting_request(size):
                    self._sdk.projects.import_predictions(id=self._project.id, request=predictions)
        return present

    def _plan(self, page: Sequence[Task]) -> list[tuple[OutgoingTask, Task, Changes]]:
        with self._home.database.read() as connection:
            found = [tagging_of(connection, self._entry.pk, task) for task in page]
            loaded = outgoing_tasks(connection, self._taxonomy, list(filter(None, found)))
            pairs = zip(loaded, compress(page, found), strict=True)
            return [(here, there, changes(connection, here, there)) for here, there in pairs]

    def _afresh(self, there: Task) -> tuple[Task, Changes]:
        """Fetches and plans a task again before anything in it is overwritten.

        Someone may have edited it after it was listed.
        """
        fresh = self._project.studio.task(self._project.id, there.id)
        planned = self._plan([fresh] if fresh else [])
        return planned[0][1:] if planned else (there, Changes())

    def _apply(self, here: OutgoingTask, there: Task, made: Changes) -> None:
        """Makes a task's changes, in an order that the next push can finish from any point."""
        if made.annotation:
            self._annotate(here, there, made.annotation, made.replaces)
        if made.meta:
            data = {"data": there.data | made.data} if made.data else {}
            self._sdk.tasks.update(id=there.id, meta=made.meta, **data)
        for id_ in made.stale_predictions:
            self._sdk.predictions.delete(id=id_)

    def _annotate(
        self, here: OutgoingTask, there: Task, wanted: Json, replaces: int | None
    ) -> None:
        values = {"result": wanted["result"], "import_id": wanted["id"]} | self._author(here.task)
        if replaces:
            self._sdk.annotations.update(id=replaces, **values)
            return
        # The server refuses a second annotation of this id, should an earlier request arrive late.
        name = f"{self._project.link.created} {there.id} {wanted['id']}"
        try:
            unique_id = str(uuid.uuid5(uuid.NAMESPACE_URL, name))
            self._sdk.annotations.create(id=there.id, unique_id=unique_id, **values)
        except Exception as error:
            if refusal_status(error) != 409:
                raise

    def _author(self, task: Json) -> Json:
        """Names the reviewer's account there. The token's owner stands in if they have none."""
        account = self._accounts.get(task["data"]["reviewed_by"].casefold())
        return {"completed_by": account or self._project.studio.user}

    def create_tasks(self, keys: Sequence[int]) -> None:
        project = self._project
        size = sum(project.studio.counts(project.id)) if keys else 0
        tasks = map(self._with_author, label_studio_tasks(self._home, self._entry, keys))
        self._advance(0)
        for batch, body in prepared_ahead(tasks):
            size += sum(1 + ("predictions" in task) for task in batch)
            with project.noting_request(size):
                project.studio.import_tasks(project.id, body)
            for task in batch:
                self._count_version(task)
            self.report.created += len(batch)
            self._advance(len(batch))

    def _with_author(self, task: Json) -> Json:
        for annotation in task.get("annotations", ()):
            annotation |= self._author(task)
        return task

    def _count_version(self, task: Json) -> None:
        """Counts the model versions of a task's predictions, if it is still to be labelled."""
        for prediction in task.get("predictions", ()):
            self._versions[prediction["model_version"]] += "annotations" not in task

    def choose_model_version(self) -> None:
        """Sets the project's model version, whose predictions alone the editor preselects.

        The server takes only a version that it holds.
        """
        project, link = self._project, self._project.link
        live = f"{VERSION_PREFIX}{self._entry.live_version}"
        wanted = (
            live
            if self._versions[live]
            else max(self._versions, key=self._versions.__getitem__, default="")
        )
        if not wanted or wanted == link.model_version:
            return
        if project.model_version.startswith(VERSION_PREFIX) or not project.model_version:
            self._sdk.projects.update(id=project.id, model_version=wanted)
        link.model_version = wanted
        project.save()
