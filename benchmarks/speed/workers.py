"""A backlog in PostgreSQL, tagged by one worker and by two. Each has one thread."""

import os
import subprocess
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import click

from benchmarks.speed.homes import trained_home, wait
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import Report, figure, seconds, times
from benchmarks.speed.unseen import Unseen, as_catalogue
from tagger.domain.training.runs import Method
from tagger.services.library.status_counts import count_documents
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tests.support import postgresql
from tests.support.servers import TAGGER, environment

WARM_UP, POLL_SECONDS = 100, 0.25


def run(plan: Plan, report: Report) -> None:
    if not postgresql.programs():
        raise click.ClickException("PostgreSQL is not installed.")
    with (
        postgresql.running_cluster() as cluster,
        patch.dict(os.environ, XDG_STATE_HOME=str(plan.scratch)),
    ):
        rates = {count: _rate(plan, cluster.new_database(), count) for count in (1, 2)}
    one, two = (f"{figure(rate)} documents/s" for rate in rates.values())
    report.goal("Two workers in PostgreSQL", two, "One worker", one, times(rates[2] / rates[1]))


def _rate(plan: Plan, address: str, workers: int) -> float:
    (corpus,) = plan.corpora(plan.catalogue)
    site, unseen = (
        trained_home(plan, corpus, plan.reviews, Method.HPTD, "cpu"),
        Unseen(corpus, plan.reviews),
    )
    site.run("move-to-postgresql", address)
    site.run("add", as_catalogue(unseen.records(2 * WARM_UP + plan.suggested), plan.new_folder()))
    variables = environment(TAGGER_ENCODER=plan.encoder, TAGGER_DEVICE="cpu", OMP_NUM_THREADS="1")
    with site.opened() as home, ExitStack() as running:
        entry = find_taxonomy(home)

        def pending() -> int:
            return count_documents(home, entry).pending

        def until(left: int) -> None:
            wait(lambda: pending() <= left, POLL_SECONDS)

        for _ in range(workers):
            command = [*TAGGER, "--home", site.folder, "worker"]
            running.callback(running.enter_context(subprocess.Popen(command, env=variables)).kill)
        # By then the workers have started, and have done the reviews, which are encoded already.
        until(plan.suggested)
        return pending() / seconds(partial(until, 0))
