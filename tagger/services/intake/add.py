"""Adds whatever one command or one upload brings, or shows what a catalogue would add."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from tagger.domain.accounts import User
from tagger.domain.catalogues.contents import Catalogue, CatalogueFormat, Column, Roles
from tagger.domain.catalogues.matching import MatchCounts, Matcher, Miss
from tagger.domain.documents import Batch, Record, Text
from tagger.domain.intake import IntakeReport, Stored
from tagger.domain.progress import Progress, if_slow, silent
from tagger.errors import InputError
from tagger.formats.catalogues.reading import read_catalogue
from tagger.services.home import Home
from tagger.services.intake import store_file
from tagger.services.intake.catalogues import distinct, store_records
from tagger.services.intake.imported_reviews import import_reviews
from tagger.services.intake.unpack import Input
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, find_taxonomy_if_any, load_taxonomy

SAMPLES, SAMPLE_CHARACTERS = 3, 300
NO_TAXONOMY = (
    "There is no taxonomy yet, so its subjects are left out. Import one, and add it again."
)


@dataclass(frozen=True)
class Sample:
    """The start of one record, as a catalogue's preview shows it."""

    id: str
    title: str
    text: str
    concepts: list[str]  # their labels


@dataclass(frozen=True)
class CataloguePreview:
    name: str
    format: CatalogueFormat
    obstacle: str
    records: int  # in the file
    usable: int
    reviewed: int
    columns: list[Column]
    given: Counter[str]  # subjects, by column
    matched: Counter[str]
    misses: list[tuple[Miss, int]]  # the most frequent first
    problems: list[str]
    notes: list[str]
    samples: list[Sample]


class Intake:
    """Adds the inputs of one command or upload, and keeps a report of what became of them."""

    def __init__(
        self,
        home: Home,
        actor: User,
        taxonomy: str | None = None,
        batch: Batch | None = None,
        progress: Progress = silent,
    ) -> None:
        self._home, self._actor, self._taxonomy = home, actor, taxonomy
        self._batch, self._progress = batch, progress
        self.report = IntakeReport()
        self._labels: dict[str, frozenset[str]] = {}  # that earlier files gave, by id

    @cached_property
    def _entry(self) -> TaxonomyEntry | None:
        """The taxonomy, which is not sought before a catalogue comes: documents need no choice."""
        return find_taxonomy_if_any(self._home, self._taxonomy)

    @cached_property
    def _matcher(self) -> Matcher | None:
        entry = self._entry
        return Matcher(load_taxonomy(self._home, entry), entry.name) if entry else None

    def add(self, given: Input, roles: Roles | None = None) -> None:
        """Adds a catalogue's records, or a document's file, which is read later."""
        if given.format:
            self.add_catalogue(given, roles)
        else:
            self.report.count(self.add_document(given))

    def add_document(self, given: Input) -> Stored:
        """Stores a document's file, and any subjects that came with it as a review.

        The caller counts it, since it may yet prove unreadable.
        """
        found = Catalogue(CatalogueFormat.TABLE)
        if given.subjects:
            id_ = store_file.file_id(given.content)
            found.records.append(Record(id_, Text("", ""), subjects=given.subjects))
            self._match(found, self.report.tally)
        stored = store_file.add_document(
            self._home, self._actor, given.file_name, given.content, self._batch
        )
        labels = {r.id: r.labels for r in self._agreeing(given.name, found) if r.labels}
        if labels and (entry := self._entry):
            taxonomy = load_taxonomy(self._home, entry)
            with self._home.database.write() as connection:
                import_reviews(connection, self._actor, entry, taxonomy, labels, self.report)
        return stored

    def add_catalogue(self, given: Input, roles: Roles | None = None) -> Catalogue:
        found = self._read(given, roles, self.report.tally)
        if found.obstacle:
            raise InputError(found.obstacle)
        records, progress = self._agreeing(given.name, found), if_slow(self._progress)
        store_records(
            self._home,
            self._actor,
            self._entry,
            given.name,
            records,
            self.report,
            progress,
            self._batch,
        )
        return found

    def preview(self, given: Input, roles: Roles | None = None) -> CataloguePreview:
        """Shows what adding a catalogue would do, and changes nothing."""
        report = IntakeReport()
        found, tally = self._read(given, roles, report.tally), report.tally
        records = list(distinct(found.records, given.name, report))
        reviewed = [record for record in records if record.labels is not None]
        notes = [f"Records that repeat an earlier one: {report.repeated:,}."] * bool(
            report.repeated
        )
        return CataloguePreview(
            given.name,
            found.format,
            found.obstacle,
            len(found.records) + len(found.problems),
            len(records),
            len(reviewed),
            found.columns,
            tally.given,
            tally.matched,
            tally.misses.most_common(),
            found.problems + [each.cause for each in report.failures],
            found.notes + notes,
            list(map(self._sample, (reviewed or records)[:SAMPLES])),
        )

    def _sample(self, record: Record) -> Sample:
        taxonomy = load_taxonomy(self._home, self._entry) if self._entry else None
        concepts = list(map(taxonomy.label, record.labels or ())) if taxonomy else []
        title, body = record.text.title[:SAMPLE_CHARACTERS], record.text.body[:SAMPLE_CHARACTERS]
        return Sample(record.id, title, body, concepts)

    def _read(self, given: Input, roles: Roles | None, tally: MatchCounts) -> Catalogue:
        assert given.format
        found = read_catalogue(
            given.format, given.file_name, given.content, roles, if_slow(self._progress)
        )
        self._match(found, tally)
        return found

    def _match(self, found: Catalogue, tally: MatchCounts) -> None:
        if matcher := self._matcher:
            found.records = [matcher.labelled(record, tally) for record in found.records]
        elif any(record.labels is not None for record in found.records):
            raise InputError("Its records have labels, so import their taxonomy first.")
        elif any(record.subjects for record in found.records):
            found.notes.append(NO_TAXONOMY)

    def _agreeing(self, name: str, found: Catalogue) -> list[Record]:
        """Reports on the file, and returns the records that no earlier file contradicts."""
        self.report.refuse(name, *found.problems)
        self.report.notes += [f"{name}: {note}" for note in found.notes]
        records = [record for record in found.records if self._agrees(name, record)]
        self._labels |= {r.id: frozenset(r.labels) for r in records[::-1] if r.labels is not None}
        return records

    def _agrees(self, name: str, record: Record) -> bool:
        """Says whether a record agrees with the labels of earlier files, and refuses it if not.

        Otherwise each run of the same command would change the review to and fro.
        """
        earlier = self._labels.get(record.id)
        if earlier is None or record.labels is None or earlier == set(record.labels):
            return True
        self.report.refuse(
            name, f"An earlier file gave the record {record.id} other subjects, which count."
        )
        return False
