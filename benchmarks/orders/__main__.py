"""Simulates a reviewer in each order of the queue, and prints how well the model then tags.

Each of the CORPORA is a folder with taxonomy.tsv, train.jsonl.gz and test.jsonl.gz. Each run leaves
a file in OUTPUT, and is not repeated while that file exists.
"""

import json
from itertools import product
from pathlib import Path

import click

from benchmarks.curves.corpus import Corpus
from benchmarks.orders.simulation import Point, simulate
from benchmarks.orders.table import table
from tagger.domain.queue import QueueOrder
from tagger.files import write_whole
from tagger.model.context import Encoders
from tagger.settings import Settings


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=5, type=click.IntRange(1), help="How many pools to draw.")
@click.option("--output", required=True, type=click.Path(path_type=Path))
def main(corpora: tuple[Path, ...], seeds: int, output: Path) -> None:
    encoders, read = Encoders(Settings(output)), [Corpus.read(each.resolve()) for each in corpora]
    results: dict[tuple[str, QueueOrder], list[list[Point]]] = {}
    for seed, corpus, order in product(range(seeds), read, QueueOrder):
        path = output / f"{corpus.name}-{order}-{seed}.json"
        if not path.exists():
            click.echo(path.stem, err=True)
            points = [vars(point) for point in simulate(corpus, encoders, order, seed)]
            write_whole(path, json.dumps(points).encode())
        run = [Point(**each) for each in json.loads(path.read_text())]
        results.setdefault((corpus.name, order), []).append(run)
    click.echo(table(results))


if __name__ == "__main__":
    main()
