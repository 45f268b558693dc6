"""Removes the second task of a document, which an import leaves if it ends very late."""

from collections.abc import Sequence

from tagger.formats.label_studio.reading import Task
from tagger.services.label_studio.projects import StudioProject


class DuplicateTasks:
    def __init__(self, project: StudioProject) -> None:
        self._project = project
        self._first: dict[tuple[str, int | None], int] = {}

    def remove_from(self, page: Sequence[Task]) -> list[Task]:
        """Deletes a document's spare task if nobody has worked on it. Returns the rest."""
        gone = set()
        for task in page:
            document = task.doc_id, task.record.get("pk")
            first = self._first.setdefault(document, task.id)
            if first == task.id or not task.record:
                continue
            if self._delete_untouched(task.id):
                gone.add(task.id)
            elif self._delete_untouched(first):
                gone.add(first)
                self._first[document] = task.id
        return [task for task in page if task.id not in gone]

    def _delete_untouched(self, id_: int) -> bool:
        task = self._project.studio.task(self._project.id, id_)
        if task and not task.touched:
            self._project.studio.sdk.tasks.delete(id=id_)
        return not (task and task.touched)
