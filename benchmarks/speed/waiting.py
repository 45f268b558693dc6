"""What a user waits for: a quick command, a paper's proposals, and the pages during training."""

import statistics
from collections.abc import Callable
from functools import partial

import click
import httpx

from benchmarks.speed.features import documents
from benchmarks.speed.features.inputs import text_files
from benchmarks.speed.features.screen import Screen, at_a_warm_server
from benchmarks.speed.homes import trained_home, wait
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import REPEATS, Report, figure, seconds, times
from benchmarks.speed.unseen import Unseen
from tagger.domain.training.runs import Method

PAPER_PAGES = 20


def run(plan: Plan, report: Report) -> None:
    (corpus,) = plan.corpora(plan.abstracts)
    reviews = min(plan.reviews, len(corpus.train))
    site, unseen = trained_home(plan, corpus, reviews, Method.HPTD, "cpu"), Unseen(corpus, reviews)
    for command in ("--help", "status"):
        report.goal(f"`tagger {command}`", f"{figure(site.time(command, repeats=REPEATS))} s")
    with at_a_warm_server(site) as screen:
        _for_a_paper(screen, unseen, report)
        _during_training(screen, unseen, report)


def _for_a_paper(screen: Screen, unseen: Unseen, report: Report) -> None:
    """Each is another text, so nothing is cached. The first is untimed, and warms all up."""
    taken = []
    for number in range(1 + REPEATS):
        paper = documents.pdf(unseen.words(PAPER_PAGES * documents.WORDS_A_PAGE))
        taken.append(seconds(partial(screen.upload_and_review, {f"paper-{number}.pdf": paper})))
        screen.save_the_last()
        screen.open("Upload")
    report.goal(
        f"A PDF of {PAPER_PAGES} pages of {documents.WORDS_A_PAGE} words, from upload to proposals "
        f"on screen, warm: the median of {REPEATS} (the slowest)",
        f"{figure(statistics.median(taken[1:]))} s ({figure(max(taken[1:]))})",
    )


def _keep_training(api: httpx.Client) -> None:
    """Returns once a run is under way, and starts one if need be."""

    def under_way() -> bool:
        newest = next(iter(api.get("/api/jobs").json()["items"]))
        if newest["state"] == "failed":
            raise click.ClickException(f"Training failed: {newest['error']}")
        if newest["state"] == "done":
            api.post("/api/jobs", json={"kind": "train"})
        return bool(newest["state"] == "running" and newest["stage"])

    wait(under_way, every=0.1)


def _during_training(screen: Screen, unseen: Unseen, report: Report) -> None:
    steps: dict[str, Callable[[], object]] = {
        "Open Review": partial(screen.open, "Review"),
        "Save, to the next document": screen.save_and_next,
        "Open Library": partial(screen.open, "Library"),
    }

    def medians(before_each: Callable[[], object]) -> dict[str, float]:
        taken: dict[str, list[float]] = {work: [] for work in steps}
        for _ in range(REPEATS):
            for work, step in steps.items():
                before_each()
                taken[work].append(seconds(step))
        return {work: statistics.median(own) for work, own in taken.items()}

    screen.upload_and_wait(text_files(unseen, 2 * REPEATS + 1))
    idle, busy = medians(lambda: None), medians(partial(_keep_training, screen.api))
    for work in steps:
        cells = {"Idle, s": figure(idle[work]), "While training, s": figure(busy[work])}
        report.row({"In the browser": work} | cells | {"Ratio": times(busy[work] / idle[work])})
