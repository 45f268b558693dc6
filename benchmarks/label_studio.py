"""Times pushing and pulling against Label Studio's own import, as Markdown table rows.

CORPUS is a folder with taxonomy.tsv and train.jsonl.gz. Each document gets a proposal made from
its labels, and every second one is reviewed. The commands are timed whole, with their start.
"""

import gzip
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import click
import httpx

from tagger.domain.accounts import OPERATOR
from tagger.domain.tagging.suggestions import Evidence, Suggestion
from tagger.formats.label_studio import labelling_config
from tagger.services.exports.label_studio_tasks import label_studio_tasks
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy, load_taxonomy
from tagger.settings import Settings
from tagger.storage.tagging import proposals, taggings
from tests.support import servers
from tests.support.label_studio import serving_label_studio
from tests.support.records import add_rows

SUGGESTIONS = 10


def build(folder: Path, corpus: Path, count: int) -> Home:
    home = Home(Settings(folder))
    import_taxonomy(home, OPERATOR, "subjects.tsv", (corpus / "taxonomy.tsv").read_bytes())
    entry = find_taxonomy(home)
    taxonomy = load_taxonomy(home, entry)
    with gzip.open(corpus / "train.jsonl.gz") as lines:
        rows = [json.loads(line) for line in islice(cycle(lines), count)]
    labels = [row["labels"] if number % 2 else row.pop("labels") for number, row in enumerate(rows)]
    add_rows(home, [row | {"id": f"d{number}"} for number, row in enumerate(rows)])
    with home.database.write() as connection:
        for number, (row, ticked) in enumerate(zip(rows, labels, strict=True)):
            tagging = taggings.find(connection, entry.pk, f"d{number}")
            assert tagging
            evidence = Evidence(row["text"][:300], None, [], [])
            ids = dict.fromkeys([*ticked, *islice(taxonomy.concepts, SUGGESTIONS)])
            made = [
                Suggestion(id_, id_, 0.9 if id_ in ticked else 0.1, id_ in ticked, evidence)
                for id_ in islice(ids, SUGGESTIONS)
            ]
            pk = proposals.add(connection, tagging, 0, made)
            taggings.update(connection, tagging, proposal_pk=pk, stale=0)
    return home


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def one_round(home: Home, url: str, count: int) -> dict[str, float]:
    entry, key = find_taxonomy(home), servers.LABEL_STUDIO_KEY
    api = httpx.Client(
        base_url=f"{url}/api", headers={"Authorization": f"Token {key}"}, timeout=600
    )
    config = labelling_config(load_taxonomy(home, entry))
    tasks = json.dumps(list(label_studio_tasks(home, entry, range(1, count + 1))))

    def own_import() -> None:
        project = api.post("/projects/", json={"title": "Own", "label_config": config}).json()["id"]
        as_json = {"Content-Type": "application/json"}
        api.post(f"/projects/{project}/import", content=tasks, headers=as_json).raise_for_status()

    def command(name: str, expected: str) -> float:
        variables = servers.environment(LABEL_STUDIO_URL=url, LABEL_STUDIO_API_KEY=key)
        arguments = [*servers.TAGGER, "--home", str(home.folder), "label-studio", name]
        start = time.perf_counter()
        done = subprocess.run(arguments, env=variables, capture_output=True, text=True)
        assert expected in done.stdout, done.stdout + done.stderr
        return time.perf_counter() - start

    times = {
        "Label Studio's own import, in one request": seconds(own_import),
        "`label-studio push`": command("push", f"{count:,} created"),
        "The same again, with nothing to send": command("push", f"{count:,} unchanged"),
        "`label-studio pull`, with nothing new": command("pull", " 0 pulled"),
    }
    for project in api.get("/projects/").json()["results"]:
        api.delete(f"/projects/{project['id']}/").raise_for_status()
    return times


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--documents", default=5000, show_default=True)
@click.option("--runs", default=3, show_default=True)
def main(corpus: Path, documents: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder, serving_label_studio(Path(folder)) as server:
        home = build(Path(folder) / "home", corpus, documents)
        rounds = [one_round(home, server.url, documents) for _ in range(runs)]
    medians = {work: statistics.median(each[work] for each in rounds) for work in rounds[0]}
    own = next(iter(medians.values()))
    click.echo("| Work | Median, s | Times the own import |\n|---|---|---|")
    for work, median in medians.items():
        click.echo(f"| {work} | {median:.1f} | {median / own:.2f} |")


if __name__ == "__main__":
    main()
