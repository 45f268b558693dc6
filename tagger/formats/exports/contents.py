"""The documents, taxonomy and preferences that every writer of an export is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property, partial

from tagger.domain.catalogues.matching import Matcher
from tagger.domain.documents import Record
from tagger.domain.exporting import ExportNotes, ExportPreferences
from tagger.domain.reviews import Decision
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.formats.taxonomies.writing import concept_uri


@dataclass(frozen=True)
class Assignment:
    """A document's tags with who gave them and when: a review, or automatic tags."""

    decisions: list[Decision]  # one for each tag
    author: str
    time: datetime
    automatic: bool
    model_version: int | None


@dataclass(frozen=True)
class ExportItem:
    record: Record  # with its source, if the format gives that back
    file_name: str  # empty if it came as a record
    assignment: Assignment | None

    @property
    def tags(self) -> list[str]:
        return [each.concept for each in self.assignment.decisions] if self.assignment else []

    @property
    def is_automatic(self) -> bool:
        return bool(self.assignment and self.assignment.automatic)


@dataclass(frozen=True)
class ExportContents:
    items: Callable[[], Iterator[ExportItem]]
    count: int
    taxonomy: Taxonomy
    taxonomy_name: str
    other_taxonomies: set[str]  # their names
    preferences: ExportPreferences
    automatic: bool  # whether automatic tags were asked for
    notes: ExportNotes

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.taxonomy, self.taxonomy_name)

    @cached_property
    def uri(self) -> Callable[[str], str]:
        return cache(partial(concept_uri, self.taxonomy_name))

    def code(self, id_: str) -> str:
        """Returns a concept's notation, or else its id."""
        return self.taxonomy.everything[id_].notation or id_

    def label(self, id_: str, language: str = "") -> str:
        concept, code = self.taxonomy.everything[id_], self.preferences.label_language or language
        return (code and concept.labels.get(code)) or concept.label

    @cached_property
    def path(self) -> Callable[..., str]:
        return cache(self._path)

    def _path(self, id_: str, language: str = "") -> str:
        steps = self.taxonomy.path(id_) if id_ in self.taxonomy.concepts else [id_]
        return " > ".join(self.label(step, language) for step in steps)

    def live_tags(self, item: ExportItem) -> list[str]:
        """Lists a document's tags without the retired concepts, and notes if it had any."""
        live = [tag for tag in item.tags if tag in self.taxonomy.concepts]
        if len(live) < len(item.tags):
            self.notes.add("Retired concepts were left out.", item.record.id)
        return live
