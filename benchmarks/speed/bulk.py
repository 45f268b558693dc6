"""Tagging a folder of text files, against `annif index`, with the F1 of those very runs."""

from dataclasses import replace
from functools import partial
from itertools import product

from benchmarks.curves.annif_cli import Annif, indexed
from benchmarks.curves.corpus import Corpus
from benchmarks.curves.results import measure
from benchmarks.curves.thresholds import tick_alike
from benchmarks.speed.annif import TITLES, trained_annif
from benchmarks.speed.homes import trained_home
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import Report, seconds
from benchmarks.speed.unseen import Unseen, as_text_files, time_suggest
from tagger.domain.training.runs import Method


def run(plan: Plan, report: Report) -> None:
    report.note(
        "Tagger's micro-F1 is that of its own ticks. Annif gets a threshold for each level, tuned "
        "on the other half of the tagged records. `annif index` has no option for more cores."
    )
    for corpus in plan.corpora(plan.catalogue):
        _race(plan, report, corpus, plan.reviews, plan.suggested)
    for corpus in plan.corpora(plan.long):
        _race(plan, report, corpus, plan.long_reviews, plan.long_suggested)


def _race(plan: Plan, report: Report, corpus: Corpus, most_reviews: int, count: int) -> None:
    reviews = min(most_reviews, len(corpus.train))
    records = Unseen(corpus, reviews).records(count)
    micro_f1 = partial(measure, replace(corpus, tests={"unseen": records}), "unseen")
    annif_folder, project = trained_annif(plan, corpus, reviews)
    # Annif writes its results beside the texts, so each system has a folder of its own.
    paths = as_text_files(records, folder := plan.new_folder())
    theirs = seconds(partial(Annif(corpus, annif_folder).index, project, folder))
    gold = list(map(corpus.gold, records))
    their_f1, *_ = micro_f1(tick_alike(corpus.taxonomy, list(map(indexed, paths)), gold))
    as_text_files(records, folder := plan.new_folder())
    for method, options in product(plan.methods, [(), ("--no-evidence",)]):
        if options and method != Method.FAST:
            continue  # beside the encoder's layers, evidence costs little
        site = trained_home(plan, corpus, reviews, method, "cpu")
        own, tagged = time_suggest(site, folder, count, *options)
        report.race(
            f"`{' '.join(['suggest', *options])}`, {count:,} files of `{corpus.name}` after "
            f"{reviews:,} reviews, `{site.model().method}`: micro-F1 {micro_f1(tagged)[0]:.1f}",
            own,
            f"`annif index`, {TITLES[project]}: micro-F1 {their_f1:.1f}",
            theirs,
        )
