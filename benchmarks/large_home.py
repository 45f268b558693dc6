"""Builds a home of generated concepts, records and proposals, to time the pages on.

No model runs. Words and concepts follow Zipf's law, and a fifth of the records are reviewed.
"""

import json
import random
from itertools import accumulate
from pathlib import Path

import click

from tagger.domain.accounts import OPERATOR
from tagger.domain.catalogues import CatalogueFormat
from tagger.domain.documents import Batch
from tagger.domain.suggestions import Evidence, NameMatch, Suggestion
from tagger.domain.taxonomy import Taxonomy
from tagger.services.home import Home
from tagger.services.inputs import Input
from tagger.services.intake import Intake
from tagger.services.taxonomies import find_taxonomy, import_taxonomy, load_taxonomy
from tagger.settings import Settings
from tagger.storage import proposals, taggings

CONCEPTS, DOCUMENTS = 30_000, 100_000
VOCABULARY, WORDS_A_TEXT, RECORDS_A_FILE = 60_000, 150, 10_000
ROOTS, CHILDREN = 20, 7


class Zipf:
    def __init__(self, items: list[str], chance: random.Random) -> None:
        self.items, self._chance = chance.sample(items, len(items)), chance
        self._weights = list(accumulate(1 / rank for rank in range(1, len(items) + 1)))

    def draw(self, count: int) -> list[str]:
        return self._chance.choices(self.items, cum_weights=self._weights, k=count)


def _vocabulary(chance: random.Random) -> list[str]:
    syllables = [start + end for start in "bdfgklmnprstv" for end in "aeiouéö"]
    made = ("".join(chance.choices(syllables, k=chance.randint(2, 5))) for _ in range(VOCABULARY))
    return list(dict.fromkeys(made))


def _taxonomy(words: list[str], count: int, chance: random.Random) -> bytes:
    rows = ["id\tparent\tlabel\tlabel_fr\tsynonyms\tnotation\tnote"]
    for number in range(count):
        parent = f"c{(number - ROOTS) // CHILDREN}" if number >= ROOTS else ""
        names = (" ".join(chance.sample(words, 2)).capitalize() for _ in range(3))
        note = " ".join(chance.sample(words, 12)) if number % 4 == 0 else ""
        rows.append("\t".join([f"c{number}", parent, *names, f"{number / 100:06.2f}", note]))
    return "\n".join(rows).encode()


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
    home, chance = Home(Settings(folder)), random.Random(0)
    words = Zipf(_vocabulary(chance), chance)
    import_taxonomy(home, OPERATOR, "generated.tsv", _taxonomy(words.items, concepts, chance))
    entry = find_taxonomy(home)
    taxonomy = load_taxonomy(home, entry)
    subjects = Zipf(list(taxonomy.concepts), chance)
    texts: dict[str, str] = {}  # all of them, since new reviews make earlier proposals stale
    for start in range(0, documents, RECORDS_A_FILE):
        numbers = range(start, min(documents, start + RECORDS_A_FILE))
        new = {f"d{number}": " ".join(words.draw(WORDS_A_TEXT)) for number in numbers}
        texts |= new
        lines = (
            json.dumps(
                {"id": id_, "title": " ".join(words.draw(7)).capitalize(), "text": text}
                | {"lang": chance.choice(["en", "en", "de", "fr"])}
                | ({"labels": subjects.draw(2)} if chance.random() < 0.2 else {})
            )
            for id_, text in new.items()
        )
        content = "\n".join(lines).encode()
        batch = Batch.new(name := f"{start}.jsonl")
        Intake(home, OPERATOR, batch=batch).add_catalogue(
            Input(name, content, CatalogueFormat.JSON)
        )
        with home.database.write() as connection:
            for tagging in taggings.stale(connection, entry.pk, documents):
                passage = " ".join(texts[tagging.document.id].split()[20:45])
                tags = _suggestions(taxonomy, subjects.draw(4), passage, chance)
                pk = proposals.add(connection, tagging, 0, tags)
                taggings.update(connection, tagging, proposal_pk=pk, stale=0)
    return home


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path))
def main(folder: Path) -> None:
    build(folder)


if __name__ == "__main__":
    main()
