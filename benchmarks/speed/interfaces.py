"""Every feature, through the command line, HTTP and the browser, on a small and a large input."""

from benchmarks.speed import calls, waiting
from benchmarks.speed.features import browser, commands, routes
from benchmarks.speed.features.inputs import Inputs, Size
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import Report, figure
from benchmarks.speed.unseen import Unseen

INTERFACES = {"Command": commands, "HTTP": routes, "Browser": browser}
FEW_REVIEWS = 100


def run(plan: Plan, report: Report) -> None:
    (corpus,) = plan.corpora(plan.abstracts)
    reviews = min(plan.reviews, len(corpus.train))
    waiting.run(plan, report)
    unseen = Unseen(corpus, reviews)
    sizes = (
        Size(concepts=100, records=10, files=10, pages=2, reviews=min(FEW_REVIEWS, reviews)),
        Size(plan.concepts, plan.records, plan.files, plan.files, reviews),
    )
    small, large = (Inputs(plan, corpus, unseen, size) for size in sizes)
    report.note(f"Small is {small.size}. Large is {large.size}.")
    for interface, module in INTERFACES.items():
        for suite in (module.without_model, module.with_model):
            with_small = dict(suite(small))
            for work, taken in suite(large):
                cells = {"Small, s": figure(with_small[work]), "Large, s": figure(taken)}
                report.row({"Interface": interface, "Work": work} | cells)
    calls.race(large, unseen, report)
