"""The Python interface: a loaded model that tags texts and files."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from os import PathLike
from pathlib import Path

from tagger.domain.documents import Record, typed_text
from tagger.domain.intake import IntakeReport
from tagger.domain.tagging.suggestions import Suggestion, Tag, chosen_tags
from tagger.errors import InputError, NotFoundError
from tagger.services.home import Home, has_database
from tagger.services.intake import ocr
from tagger.services.intake.unstored import named_records
from tagger.services.tagging import versions
from tagger.services.tagging.live_models import LiveModels
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.settings import load_settings

FilePath = str | PathLike[str]


@dataclass(frozen=True)
class Tagged:
    """The tags and suggestions for one text or file."""

    id: str  # a file's name, a record's id, or a text's position
    title: str
    tags: list[Tag]  # what the review page would tick, most specific only
    suggestions: list[Suggestion] = field(repr=False)  # as `tagger suggest --json` prints them
    problem: str = ""  # why it could not be read


class LoadedModel:
    """A taxonomy's model, ready to tag texts and files.

    Get one from `tagger.load`. It stays as it was loaded, whatever the home does later.
    """

    def __init__(self, home: FilePath | None, taxonomy: str | None, version: int | None) -> None:
        settings = load_settings(None if home is None else Path(home))
        if not has_database(settings):
            raise NotFoundError(f"{settings.home} is not a Tagger home: it has no database.")
        self._home = Home(settings)
        entry = find_taxonomy(self._home, taxonomy)
        found = versions.find_model(self._home, entry, version)
        self.taxonomy, self.version, self.method = entry.name, found.version, str(found.method)
        self._suggester = LiveModels(self._home).suggester(
            replace(entry, live_version=self.version)
        )

    def __repr__(self) -> str:
        return f"<Tagger model {self.version} ({self.method}) of {self.taxonomy}>"

    def tag(self, text: str, title: str = "") -> Tagged:
        return self._tagged([_record(0, text, title)])[0]

    def tag_texts(self, texts: Iterable[str]) -> list[Tagged]:
        """Tags several texts, scoring them in batches."""
        if isinstance(texts, str):
            raise InputError("Give a list of texts, or use tag() for one.")
        return self._tagged([_record(number, text) for number, text in enumerate(texts)])

    def tag_files(self, *paths: FilePath | Iterable[FilePath]) -> list[Tagged]:
        """Tags the documents at these paths, which can be whatever `tagger suggest` takes.

        What cannot be read comes last, with its `problem`.
        """
        lists = ([each] if isinstance(each, str | PathLike) else each for each in paths)
        given = [Path(each).expanduser() for each in chain.from_iterable(lists)]
        report, languages = IntakeReport(), ocr.chosen_languages(self._home)
        records = named_records(given, report, {}, languages)
        if report.failures and not records:
            raise InputError("\n".join(map(str, report.failures)))
        for line in [*report.notes, *map(str, report.failures)]:
            warnings.warn(line, stacklevel=2)
        refused = [Tagged(name, "", [], [], cause) for name, cause in report.failures]
        return self._tagged(records) + refused

    def _tagged(self, records: list[Record]) -> list[Tagged]:
        taxonomy = self._suggester.hierarchy.taxonomy
        suggested = self._suggester.suggest([record.text for record in records])
        return [
            Tagged(record.id, record.text.title, chosen_tags(taxonomy, found), found)
            for record, found in zip(records, suggested, strict=True)
        ]


def _record(number: int, text: object, title: object = "") -> Record:
    if not (isinstance(text, str) and isinstance(title, str)):
        kind = type(title if isinstance(text, str) else text).__name__
        raise InputError(f"Text {number} is a {kind}, not a string. Files go to tag_files().")
    return Record(str(number), typed_text(title, text))
