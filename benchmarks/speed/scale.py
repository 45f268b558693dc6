"""What ten times the documents cost in time and memory, with a tiny encoder."""

from functools import partial
from pathlib import Path

import httpx
from transformers.utils import logging

from benchmarks.generated import Collection
from benchmarks.speed.homes import Site, wait
from benchmarks.speed.memory import watching_children
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import REPEATS, Report, Timings, figure, seconds, times
from tagger.services.library.status_counts import count_documents
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tests.support import checkpoints
from tests.support.samples import json_lines

GROWTH = 10
RECORDS_A_FILE = 10_000
POLL_SECONDS = 0.2


def run(plan: Plan, report: Report) -> None:
    logging.disable_progress_bar()
    encoder = checkpoints.save("bert", plan.new_folder() / "tiny")
    report.note(
        f"Generated records of 150 words, a fifth of them reviewed, and {plan.concepts:,} "
        f"concepts. The encoder is tiny and random ({checkpoints.SIZES['num_hidden_layers']} "
        f"layers, {checkpoints.SIZES['hidden_size']} wide), so a real one's time and memory come "
        "on top. Memory is the peak of a process and its children together."
    )
    few = plan.documents // GROWTH
    with_few = dict(_measure(plan, encoder, few))
    for work, value in _measure(plan, encoder, plan.documents):
        cells = {f"{few:,} documents": with_few[work], f"{plan.documents:,}": value}
        ratio = {"Ratio": times(value / with_few[work])}
        report.row({"Work": work} | {name: figure(each) for name, each in cells.items()} | ratio)


def _measure(plan: Plan, encoder: str, documents: int) -> Timings:
    """Each name ends with its unit."""
    collection, folder = Collection(plan.concepts), plan.new_folder()
    site, taxonomy = Site.new(folder, encoder), folder / "generated.tsv"
    taxonomy.write_bytes(collection.taxonomy())
    site.run("taxonomy", "import", taxonomy)
    records = _write_records(collection, documents, plan.new_folder())
    yield "Import: `add`, s", site.time("add", records)
    with watching_children() as training:
        learning = site.train(plan.scale_method)
    yield f"Learning: `train --method {plan.scale_method}`, s", learning
    yield "Memory of training, GB", training.gigabytes
    token = site.token()
    with watching_children() as serving, site.served(token) as api:
        tagging = list(_tag_backlog(site, plan.tagged_percent))
        list(_search_and_export(api, collection))  # for their memory
    yield from tagging
    yield "Memory of the server and its worker, GB", serving.gigabytes
    with site.served_without_worker() as api:
        yield from _search_and_export(api, collection)


def _write_records(collection: Collection, count: int, folder: Path) -> Path:
    for start in range(0, count, RECORDS_A_FILE):
        records = collection.records(range(start, min(count, start + RECORDS_A_FILE)))
        (folder / f"{start}.jsonl").write_bytes(json_lines(records))
    return folder


def _tag_backlog(site: Site, percent: int) -> Timings:
    with site.opened() as home:
        entry = find_taxonomy(home)

        def pending() -> int:
            return count_documents(home, entry).pending

        def until(left: int) -> float:
            return seconds(partial(wait, lambda: pending() <= left, POLL_SECONDS))

        backlog = pending()
        yield "The worker's start, to its first proposals, s", until(backlog - 1)
        share, before = backlog * percent // 100, pending()
        taken = until(max(0, before - share))
        # The worker tags by the batch, so a little more or less than the share was timed.
        yield f"Tagging {percent}% of the backlog, s", taken * share / max(1, before - pending())


def _search_and_export(api: httpx.Client, collection: Collection) -> Timings:
    searches = {
        "the commonest word": collection.words.items[0],
        "a concept's name": collection.label(collection.subjects.items[10]),
    }
    for kind, words in searches.items():
        search = partial(api.get, "/api/library", params={"search": words})
        yield f"Search for {kind}, s", seconds(search, REPEATS)
    for kind in ("jsonl", "marcxml"):
        yield f"Export the reviews as {kind}, s", seconds(partial(api.get, f"/api/export/{kind}"))
