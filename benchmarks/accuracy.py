"""Prints test F1 after each number of reviews, as Markdown table rows.

CORPUS holds taxonomy.tsv, train.jsonl.gz and test*.jsonl.gz. Each row starts an empty home and
trains on that many of the first training records.
"""

import json
import tempfile
import time
from pathlib import Path

import click

from benchmarks.corpus import corpus_argument, first_records, tagger
from tagger.domain.documents import Record
from tagger.domain.taxonomy import Taxonomy
from tagger.domain.training import Scores
from tagger.formats.records import read_records
from tagger.formats.taxonomies import read_taxonomy
from tagger.model.metrics import Outcome
from tagger.model.promotion import f1_scores


def score(home: Path, taxonomy: Taxonomy, test: Path) -> Scores:
    lines = map(json.loads, tagger(home, "suggest", test, "--json").splitlines())
    selected = {line["id"]: [t["id"] for t in line["tags"] if t["selected"]] for line in lines}
    closed = taxonomy.with_ancestors
    return f1_scores(
        [
            Outcome(closed(selected[record.id]), closed(record.labels or ()))
            for record in read_records(test.read_bytes())
            if isinstance(record, Record)
        ]
    )


@click.command(help=__doc__)
@corpus_argument
@click.argument("reviews", nargs=-1, required=True, type=click.IntRange(0))
@click.option("--minutes", type=float, default=10, show_default=True)
def main(corpus: Path, reviews: tuple[int, ...], minutes: float) -> None:
    tree = corpus / "taxonomy.tsv"
    taxonomy = read_taxonomy(tree.name, tree.read_bytes())
    click.echo("| Corpus | Reviews | Test set | Micro-F1 | Macro-F1 | Training, s | Tagging, s |")
    for count in reviews:
        with tempfile.TemporaryDirectory() as folder:
            home, trained = Path(folder, "home"), ""
            tagger(home, "taxonomy", "import", tree)
            if count:
                tagger(home, "add", first_records(corpus, count, Path(folder)))
                started = time.monotonic()
                tagger(home, "train", "--minutes", minutes)
                trained = f"{time.monotonic() - started:.0f}"
            for test in sorted(corpus.glob("test*.jsonl.gz"), key=lambda path: len(path.name)):
                started = time.monotonic()
                scores = score(home, taxonomy, test)
                tagged = f"{time.monotonic() - started:.0f}"
                split = test.name.partition(".")[0]
                cells = [corpus.name, count, split, scores.micro, scores.macro, trained, tagged]
                click.echo(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
