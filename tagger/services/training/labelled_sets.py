"""Labelled records from files, to measure a model on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagger.domain.catalogues.matching import MatchCounts, Matcher, Miss, MissCause
from tagger.domain.reviews import Example, Side
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import InputError
from tagger.services.intake.unstored import all_records
from tagger.services.taxonomy.taxonomies import TaxonomyEntry


@dataclass(frozen=True)
class LabelledSet:
    name: str
    examples: list[Example]
    notes: Sequence[str] = ()


def read_labelled_set(
    name: str, files: Sequence[Path], entry: TaxonomyEntry, taxonomy: Taxonomy
) -> LabelledSet:
    examples, matcher, tally = [], Matcher(taxonomy, entry.name), MatchCounts()
    for record in all_records(files):
        if record.labels is None and not record.subjects:
            raise InputError(
                f"{name}: The record {record.id} has no labels. Give [] if none applies."
            )
        matched = matcher.labelled(record, tally).labels
        labels = tuple(label for label in matched or () if label in taxonomy.concepts)
        tally.misses.update(
            Miss(id_, MissCause.RETIRED) for id_ in matched or () if id_ not in labels
        )
        if labels or matched == ():
            examples.append(Example(record.id, record.text, labels, Side.JUDGE, entry.revision))
    if not (unknown := [miss.subject for miss in tally.misses]):
        return LabelledSet(name, examples)
    note = f"{name}: Unknown or retired labels: {len(unknown):,}, such as {unknown[0]}."
    if not any(example.labels for example in examples):
        raise InputError(f"{note} No record has a known one.")
    return LabelledSet(
        name, examples, [f"{note} They, and records with no other label, do not count."]
    )


def without_copies(examples: Sequence[Example], of: Iterable[Example]) -> list[Example]:
    """Leaves out the examples whose text is also in `of`, case and spacing apart."""
    taken = {hash(example.text.letters()) for example in of}
    return [example for example in examples if hash(example.text.letters()) not in taken]
