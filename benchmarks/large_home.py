"""Builds a home of generated concepts, records and proposals, to time the pages on.

No model runs. A fifth of the records are reviewed.
"""

import random
from pathlib import Path

import click

from benchmarks.generated import Collection
from tagger.domain.accounts import OPERATOR
from tagger.domain.catalogues.contents import CatalogueFormat
from tagger.domain.documents import Batch
from tagger.domain.tagging.suggestions import Evidence, NameMatch, Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.services.home import Home
from tagger.services.intake.add import Intake
from tagger.services.intake.unpack import Input
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy, load_taxonomy
from tagger.settings import Settings
from tagger.storage.tagging import proposals, taggings
from tests.support.samples import json_lines

CONCEPTS, DOCUMENTS = 30_000, 100_000
RECORDS_A_FILE = 10_000


def _suggestions(
    taxonomy: Taxonomy, ids: list[str], passage: str, chance: random.Random
) -> list[Suggestion]:
    confidences: dict[str, float] = {}
    for rank, id_ in enumerate(ids):
        confidence = round(chance.uniform(0.35, 1) * (1 if rank < 2 else 0.3), 4)
        for each in taxonomy.path(id_):
            confidences[each] = max(confidence, confidences.get(each, 0))
    evidence = Evidence(passage, None, [NameMatch(passage.split()[0], 1)], [])
    return [
        Suggestion(id_, taxonomy.label(id_), confidence, confidence > 0.3, evidence)
        for id_, confidence in sorted(confidences.items(), key=lambda pair: -pair[1])
    ]


def build(folder: Path, concepts: int = CONCEPTS, documents: int = DOCUMENTS) -> Home:
    home, collection = Home(Settings(folder)), Collection(concepts)
    import_taxonomy(home, OPERATOR, "generated.tsv", collection.taxonomy())
    entry = find_taxonomy(home)
    taxonomy = load_taxonomy(home, entry)
    texts: dict[str, str] = {}  # all of them, since new reviews make earlier proposals stale
    for start in range(0, documents, RECORDS_A_FILE):
        records = collection.records(range(start, min(documents, start + RECORDS_A_FILE)))
        texts |= {record["id"]: record["text"] for record in records}
        batch = Batch.new(name := f"{start}.jsonl")
        Intake(home, OPERATOR, batch=batch).add_catalogue(
            Input(name, json_lines(records), CatalogueFormat.JSON)
        )
        with home.database.write() as connection:
            made = []
            for tagging in taggings.stale(connection, entry.pk, documents):
                passage = " ".join(texts[tagging.document.id].split()[20:45])
                tags = _suggestions(
                    taxonomy, collection.subjects.draw(4), passage, collection.chance
                )
                made.append(proposals.NewProposal(tagging, tags))
            proposals.put_all(connection, entry.pk, 0, made)
    return home


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path))
def main(folder: Path) -> None:
    build(folder)


if __name__ == "__main__":
    main()
