"""Brings Label Studio's annotations back as reviews."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import batched

from tagger.domain.accounts import User
from tagger.domain.intake import Refusal
from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Decision, Source
from tagger.errors import InputError, NotFoundError
from tagger.formats.label_studio.config import Config
from tagger.formats.label_studio.reading import Annotation, PathChecker, Task
from tagger.formats.label_studio.tasks import digest
from tagger.services.home import Home
from tagger.services.label_studio.changes import has_news
from tagger.services.label_studio.client import Server
from tagger.services.label_studio.matching import tagging_of
from tagger.services.label_studio.projects import StudioProject, opened
from tagger.services.review.disputes import settle_annotations
from tagger.services.tagging.rescoring import rescore_after_reviews
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.review import reviews
from tagger.storage.review.reviews import Review
from tagger.storage.sql.database import Connection
from tagger.storage.tagging.taggings import Tagging
from tagger.storage.taxonomy import concept_edits

TASKS_A_TRANSACTION = 50


@dataclass
class PullReport:
    project_url: str
    stored: int = 0  # annotations, new or edited
    unchanged: int = 0
    strangers: int = 0  # annotated tasks whose document is not here, or in the bin
    disputed: set[str] = field(default_factory=set)
    invalid: list[Refusal] = field(default_factory=list)

    def summary(self) -> str:
        parts = [f"Annotations: {self.stored:,} pulled, {self.unchanged:,} unchanged"]
        parts[0] += f", {len(self.invalid):,} invalid." if self.invalid else "."
        if self.disputed:
            parts.append(f"Sent to the review queue, as people disagree: {len(self.disputed):,}.")
        if self.strangers:
            parts.append(f"Passed over, as the document is binned or not here: {self.strangers:,}.")
        return " ".join(parts)


def pull(
    home: Home,
    actor: User,
    entry: TaxonomyEntry,
    server: Server,
    progress: Progress = silent,
    *,
    project_id: int | None = None,
) -> PullReport:
    """Stores the project's new and edited annotations as reviews.

    Pulling again changes nothing. `project_id` is remembered.
    """
    actor.require_admin()
    with opened(home, entry, server, project_id, progress) as project:
        if not project.id:
            raise NotFoundError(
                f"{entry.name} has no project at {server.url}. Push first, "
                "or name one that was made by hand: tagger label-studio pull --project ID."
            )
        run, done = _Pull(project), 0
        total, _ = project.studio.counts(project.id, annotated=True)
        for page in project.studio.pages(project.id, annotated=True):
            annotated = [task for task in page if task.annotations]  # and not just cancelled ones
            for batch in batched(annotated, TASKS_A_TRANSACTION):
                with home.database.write() as connection:
                    changed = [run.take(connection, task) for task in batch]
                    rescore_after_reviews(connection, entry, list(filter(None, changed)))
            done += len(page)
            progress("Pulling from Label Studio", done, total)
    return run.report


class _Pull:
    def __init__(self, project: StudioProject) -> None:
        self._entry, self._link = project.entry, project.link
        self._taxonomy, config = load_taxonomy(project.home, project.entry), Config(project.config)
        with project.home.database.read() as connection:
            moved = concept_edits.moved_concepts(connection, self._entry.pk)
            self._begun = concept_edits.revision_times(connection, self._entry.pk)
        self._checker = PathChecker(self._taxonomy, moved, config.controls)
        self._shown = config.revision_shown(self._taxonomy, self._entry.revision)
        self._emails = project.studio.emails()
        self.report = PullReport(project.url)

    def take(self, connection: Connection, task: Task) -> int | None:
        """Stores a task's new annotations. Returns the document's key if it has a new review."""
        if (tagging := tagging_of(connection, self._entry.pk, task)) is None:
            self.report.strangers += 1
            return None
        pulled = reviews.pulled(connection, tagging)
        stored, successor = self.report.stored, None
        for each in task.annotations:
            earlier = pulled.get(each.key)
            try:
                labels = [] if each.as_pushed and not earlier else self._checker.labels(each.result)
            except InputError as error:
                name = f"Annotation {each.id} of task {task.id} ({task.doc_id})"
                self.report.invalid.append(Refusal(name, str(error)))
                continue
            if not has_news(each, pulled):
                self.report.unchanged += 1
                continue
            current = reviews.by_pk(connection, [tagging.review_pk]).get(tagging.review_pk)
            # A review made here is never replaced. One that was imported follows its annotation.
            stood_for = earlier.pk if earlier else each.review_pk
            follows = current and current.imported and current.pk == stood_for
            pk = self._store(
                connection, tagging, each, earlier, labels, current if follows else None
            )
            successor = pk if follows else successor
        if self.report.stored == stored:
            return None
        if settle_annotations(connection, self._taxonomy, tagging, successor):
            self.report.disputed.add(task.doc_id)
        return tagging.document.pk

    def _store(
        self,
        connection: Connection,
        tagging: Tagging,
        each: Annotation,
        earlier: Review | None,
        labels: list[str],
        replaced: Review | None,
    ) -> int:
        revision, concepts = self._revision_at(each.updated), self._taxonomy.everything
        unseen = (
            [id_ for id_ in replaced.labels if concepts[id_].since > revision] if replaced else []
        )
        author = (each.updated_by if earlier or each.pushed else None) or each.made_by
        self.report.stored += 1
        return reviews.add(
            connection,
            tagging,
            [
                Decision(id_, Source.IMPORTED)
                for id_ in self._taxonomy.most_specific(labels + unseen)
            ],
            author=self._emails.get(author, "(Label Studio)"),
            revision=revision,
            imported=True,
            annotation=(each.key, digest(each.result)),
        )

    def _revision_at(self, time: datetime) -> int:
        """Finds the revision of the tree that the editor showed at the time.

        Concepts that came later do not count as rejected.
        """
        return min(
            [
                self._shown,
                *(
                    was
                    for until, was in self._link.replaced
                    if time < datetime.fromisoformat(until)
                ),
                *(max(1, n - 1) for n, at in self._begun.items() if time < at.replace(tzinfo=UTC)),
            ]
        )
