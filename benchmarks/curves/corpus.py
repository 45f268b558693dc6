"""A corpus folder, as the systems read it."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tagger.domain.documents import Record
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import InputError
from tagger.files import read_file
from tagger.formats.taxonomies.reading import read_taxonomy
from tagger.services.intake.unstored import all_records

RECORDS = ".jsonl.gz"
PEER_TAGS = 200  # the most that a peer lists for one record

# By test set: the tags of each record, in the order of the records.
Tagged = dict[str, list[list[Suggestion]]]


@dataclass(frozen=True)
class Corpus:
    folder: Path
    taxonomy: Taxonomy
    train: list[Record]
    tests: dict[str, list[Record]]

    @classmethod
    def read(cls, folder: Path) -> Corpus:
        tree, train = folder / "taxonomy.tsv", folder / f"train{RECORDS}"
        tests = sorted(folder.glob(f"test*{RECORDS}"))
        if not (tree.exists() and train.exists() and tests):
            raise InputError(f"{folder} needs {tree.name}, {train.name} and test*{RECORDS}.")
        return cls(
            folder,
            read_taxonomy(tree.name, read_file(tree)),
            _labelled_records(train),
            {test.name.removesuffix(RECORDS): _labelled_records(test) for test in tests},
        )

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def main_language(self) -> str:
        stated = Counter(record.language for record in self.train if record.language)
        return max(stated, key=stated.__getitem__, default="en")

    @property
    def languages(self) -> set[str]:
        return {r.language for records in (self.train, *self.tests.values()) for r in records}

    def gold(self, record: Record) -> set[str]:
        return self.taxonomy.with_ancestors(record.labels or ())


def full_text(record: Record) -> str:
    return f"{record.text.title}\n\n{record.text.body}".strip()


def _labelled_records(path: Path) -> list[Record]:
    for record in (records := all_records([path])):
        if record.labels is None:
            raise InputError(f'{path}: record {record.id} has no "labels".')
    return records
