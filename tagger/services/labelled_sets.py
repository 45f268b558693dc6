"""Labelled records from files, to measure a model on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagger.domain.documents import Record
from tagger.domain.reviews import Example, Side
from tagger.domain.taxonomy import Taxonomy
from tagger.errors import InputError
from tagger.files import read_file
from tagger.formats.records import is_record_file, read_records
from tagger.services.taxonomies import TaxonomyEntry


@dataclass(frozen=True)
class LabelledSet:
    name: str
    examples: list[Example]
    notes: Sequence[str] = ()


def read_labelled_set(
    name: str, files: Sequence[Path], entry: TaxonomyEntry, taxonomy: Taxonomy
) -> LabelledSet:
    """A bad record refuses the set, since a score on the rest would pass for one on all."""
    examples, unknown = [], dict[str, None]()
    for path in files:
        try:
            for record in _labelled_records(path):
                given = record.labels or ()
                labels = tuple(label for label in given if label in taxonomy.concepts)
                unknown |= {label: None for label in given if label not in labels}
                if labels or not given:
                    examples.append(
                        Example(record.id, record.text, labels, Side.JUDGE, entry.revision)
                    )
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    if not unknown:
        return LabelledSet(name, examples)
    note = f"{name}: Unknown or retired labels: {len(unknown):,}, such as {next(iter(unknown))}."
    if not any(example.labels for example in examples):
        raise InputError(f"{note} No record has a known one.")
    return LabelledSet(
        name, examples, [f"{note} They, and records with no other label, do not count."]
    )


def _labelled_records(path: Path) -> Iterable[Record]:
    if not is_record_file(path.name):
        raise InputError("Only JSON Lines records with labels can be scored.")
    for record in read_records(read_file(path)):
        if isinstance(record, InputError):
            raise record
        if record.labels is None:
            raise InputError(f"The record {record.id} has no labels. Give [] if none applies.")
        yield record


def without_copies(examples: Sequence[Example], of: Iterable[Example]) -> list[Example]:
    """Case and spacing apart."""
    taken = {hash(example.text.letters()) for example in of}
    return [example for example in examples if hash(example.text.letters()) not in taken]
