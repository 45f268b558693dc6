"""Learning from stored reviews, against `annif train` with Bonsai."""

from functools import partial
from pathlib import Path

from benchmarks.curves.annif_cli import Annif
from benchmarks.speed.hardware import cores
from benchmarks.speed.homes import Site, reviewed_home, warm_up
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import Report, seconds
from tagger.domain.training.runs import Method


def run(plan: Plan, report: Report) -> None:
    (corpus,) = plan.corpora(plan.catalogue)
    reviews = min(plan.trained, len(corpus.train))

    def let_the_worker_encode(folder: Path) -> None:
        site = reviewed_home(folder, plan.encoder, corpus, reviews)
        with site.served(site.token()) as api:
            warm_up(api)

    name = corpus.name, reviews, "encoded", Path(plan.encoder).name
    encoded = Site(plan.kept(*name, build=let_the_worker_encode) / "home", plan.encoder)
    annif = Annif(corpus, plan.new_folder(), cores())
    annif.set_up()
    theirs = seconds(partial(annif.train, "bonsai", annif.with_ancestors(reviews)))
    sites = {
        "as the worker leaves them": encoded.copy(plan),
        "encoding included": reviewed_home(plan.new_folder(), plan.encoder, corpus, reviews),
    }
    for case, site in sites.items():
        work = f"`train --method quick`, {reviews:,} reviews of `{corpus.name}`, {case}"
        report.race(work, site.train(Method.QUICK), "`annif train`, Bonsai", theirs)
