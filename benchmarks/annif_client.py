"""Has Annif evaluate Tagger through its own `http` backend, beside Bonsai behind `annif run`.

CORPUS holds taxonomy.tsv, train.jsonl.gz and test.jsonl.gz. Both learn from REVIEWS of the training
records, and Annif loads the SKOS that Tagger exports. It prints Markdown table rows.
"""

import gzip
import json
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from configparser import ConfigParser
from contextlib import contextmanager
from pathlib import Path

import click
import httpx

from benchmarks.corpus import corpus_argument, first_records, tagger
from benchmarks.curves.annif_cli import PROGRAMS, PROJECTS, call, install, without_own_projects
from tagger.formats.taxonomies.writing import concept_uri
from tagger.settings import DEFAULT_ENCODER
from tests.support.samples import PASSWORD
from tests.support.servers import free_port, running, serving

NAME = "corpus"
METRICS = ("Precision@1", "F1@5", "NDCG@10")
TIMED_TEXTS, CLIENTS = 100, 8


def write_corpus(lines: list[bytes], path: Path) -> list[str]:
    """As Annif's TSV. Returns the texts."""
    records = list(map(json.loads, lines))
    texts = [" ".join(f"{each.get('title', '')} {each['text']}".split()) for each in records]
    uris = (" ".join(concept_uri(NAME, id_) for id_ in each["labels"]) for each in records)
    path.write_text("".join(f"{t}\t{u}\n" for t, u in zip(texts, uris, strict=True)), "utf-8")
    return texts


def load_vocabularies(folder: Path, home: Path, language: str) -> None:
    """Bonsai gets a table, since Annif's server refuses labels that name no language."""
    skos = tagger(home, "taxonomy", "export", "--format", "skos")
    (folder / f"{NAME}.ttl").write_text(skos, "utf-8")
    uris = re.findall(r"^(<\S+>) a skos:Concept ;", skos, re.MULTILINE)
    (folder / "flat.tsv").write_text("".join(f"{uri}\t{uri}\n" for uri in uris), "utf-8")
    for file in map(Path, (f"{NAME}.ttl", "flat.tsv")):
        call(folder, PROGRAMS / "annif", "load-vocab", "--language", language, file.stem, file)


def configure(folder: Path, language: str, endpoints: dict[str, str]) -> None:
    projects = ConfigParser({"language": language, "analyzer": "simple", "vocab": NAME})
    projects.read_dict({NAME: PROJECTS["bonsai"] | {"vocab": "flat"}})
    projects.read_dict({n: {"backend": "http", "endpoint": e} for n, e in endpoints.items()})
    with (folder / "projects.cfg").open("w", encoding="utf-8") as file:
        projects.write(file)


@contextmanager
def annif_server(folder: Path) -> Iterator[str]:
    port = free_port()
    command = [PROGRAMS / "annif", "run", "--host", "127.0.0.1", "--port", str(port)]
    log, variables = folder / "annif.log", without_own_projects()
    with running(command, port, log, variables, folder, "/v1/") as server:
        yield server.url


def calls_a_second(endpoint: str, texts: list[str], clients: int, as_json: bool = False) -> float:
    with httpx.Client(timeout=300) as client, ThreadPoolExecutor(clients) as pool:

        def ask(text: str) -> None:
            form, body = (None, {"text": text}) if as_json else ({"text": text}, None)
            client.post(endpoint, data=form, json=body).raise_for_status()

        ask("This call waits for the model to load.")
        started = time.perf_counter()
        list(pool.map(ask, texts))
        return len(texts) / (time.perf_counter() - started)


def measure(folder: Path, project: str, endpoint: str, texts: list[str]) -> str:
    rates = [calls_a_second(endpoint, texts[:TIMED_TEXTS], n) for n in (1, CLIENTS)]
    metrics, started = folder / "metrics.json", time.perf_counter()
    call(folder, PROGRAMS / "annif", "eval", project, "test.tsv", "--metrics-file", metrics)
    seconds, found = time.perf_counter() - started, json.loads(metrics.read_bytes())
    figures = [*(100 * found[metric] for metric in METRICS), seconds, *rates]
    return f"| {project} | {' | '.join(f'{figure:.1f}' for figure in figures)} |"


@click.command(help=__doc__)
@corpus_argument
@click.option("--reviews", default=536, show_default=True)
@click.option("--method", default="quick", show_default=True)
def main(corpus: Path, reviews: int, method: str) -> None:
    install()
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch), Path(scratch) / "home"
        tagger(home, "taxonomy", "import", corpus / "taxonomy.tsv", "--name", NAME)
        tagger(home, "add", taught := first_records(corpus, reviews, folder))
        tagger(home, "train", "--method", method, "--force")
        tagger(
            home, "user", "add", "annif", "--role", "reviewer", "--password-stdin", stdin=PASSWORD
        )
        token = tagger(home, "token", "add", "annif").strip()
        write_corpus(taught.read_bytes().splitlines(), folder / "train.tsv")
        tests = gzip.decompress((corpus / "test.jsonl.gz").read_bytes()).splitlines()
        texts, route = write_corpus(tests, folder / "test.tsv"), f"/v1/projects/{NAME}"
        with serving(home, TAGGER_ENCODER=DEFAULT_ENCODER) as server:
            ours = server.url.replace("://", f"://:{token}@") + route
            language = httpx.get(ours, timeout=60).json()["language"]
            endpoints = {"Tagger": f"{ours}/suggest"}
            configure(folder, language, endpoints)
            load_vocabularies(folder, home, language)
            call(folder, PROGRAMS / "annif", "train", NAME, "train.tsv", "--jobs", 1)
            with annif_server(folder) as address:
                endpoints["Bonsai"] = f"{address}{route}/suggest"
                configure(folder, language, endpoints)
                click.echo(f"{len(texts):,} test records\n")
                rates = f"Calls/s, 1 client | {CLIENTS} clients"
                click.echo(f"| Server | {' | '.join(METRICS)} | `annif eval`, s | {rates} |")
                click.echo("|---" * (len(METRICS) + 4) + "|")
                for project, endpoint in endpoints.items():
                    click.echo(measure(folder, project, endpoint, texts))


if __name__ == "__main__":
    main()
