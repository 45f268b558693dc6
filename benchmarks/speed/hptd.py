"""HPTD's tagging and training, against the published passes and the matrix-multiply rate."""

from dataclasses import replace

import click
import torch

from benchmarks.curves.corpus import Corpus
from benchmarks.speed.hardware import precision_on
from benchmarks.speed.homes import Site, reviewed_home, trained_home
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import Report, figure
from benchmarks.speed.unseen import Unseen, as_catalogue, time_suggest
from benchmarks.speed.yardsticks.operations import encoder_operations, lengths_read
from benchmarks.speed.yardsticks.products import PRECISIONS, multiply_rates
from benchmarks.speed.yardsticks.published import PublishedHptd, forward_pace, training_pace
from tagger.domain.reviews import Side
from tagger.domain.training.runs import Effort, Method
from tagger.model.methods.shortlist.training import MOST_TRAINED
from tagger.services.tagging.examples import current_review_pks, reviewed_documents
from tagger.services.taxonomy.taxonomies import find_taxonomy


def run(plan: Plan, report: Report) -> None:
    for precision in PRECISIONS:
        for library, rate in multiply_rates(precision, "cpu").items():
            cells = {"Square products in": precision, "Library": library}
            report.row(cells | {"10⁹ operations/s": figure(rate / 1e9)})
    race(plan, report, "cpu")


def race(plan: Plan, report: Report, device: str) -> None:
    for corpus in plan.corpora(plan.abstracts, plan.catalogue):
        _tagging(plan, report, corpus, device)
    for corpus in plan.corpora(plan.abstracts):
        _training(plan, report, corpus, device)


def fine_tuning_of(site: Site) -> Effort:
    model = site.model()
    if model.method is not Method.HPTD or model.effort is None:
        raise click.ClickException("There were too few reviews to fine-tune HPTD.")
    return model.effort


def _peer(plan: Plan, corpus: Corpus, device: str) -> PublishedHptd:
    return PublishedHptd(plan.encoder, len(corpus.taxonomy.concepts)).to(device)


def _release(device: str) -> None:
    """Or Tagger's process would find the GPU's memory taken."""
    if device != "cpu":
        torch.accelerator.empty_cache()


def _tagging(plan: Plan, report: Report, corpus: Corpus, device: str) -> None:
    records = Unseen(corpus, plan.reviews).records(plan.suggested)
    site = trained_home(plan, corpus, plan.reviews, Method.HPTD, device)
    fine_tuning_of(site)
    _release(device)
    own, _ = time_suggest(site, as_catalogue(records, plan.new_folder()), len(records))
    network = _peer(plan, corpus, device)
    pace = forward_pace(network)
    report.race(
        f"`suggest`, {len(records):,} abstracts of `{corpus.name}`, {device}",
        own,
        f"Published forward pass, {network.length:,} tokens, batches of {pace.batch}",
        pace.seconds * len(records),
    )
    lengths, precision = lengths_read(plan.encoder, [r.text for r in records]), precision_on(device)
    reached = encoder_operations(network.encoder, lengths) / own
    library, most = max(multiply_rates(precision, device).items(), key=lambda pair: pair[1])
    report.goal(
        f"The same: the encoder's products on {sum(lengths) / len(records):.0f} tokens a text",
        f"{figure(reached / 1e9)} GOP/s",
        f"Square products, {precision}, {library}",
        f"{figure(most / 1e9)} GOP/s",
        f"{reached / most:.0%}",
    )


def _trained_on(site: Site) -> int:
    """The other reviews are held out."""
    with site.opened() as home:
        batches = reviewed_documents(home, current_review_pks(home, find_taxonomy(home)))
        count = sum(each.side is Side.TRAIN for batch in batches for each in batch)
    return min(count, MOST_TRAINED)


def _training(plan: Plan, report: Report, corpus: Corpus, device: str) -> None:
    reviews = min(plan.trained, len(corpus.train))
    site = replace(reviewed_home(plan.new_folder(), plan.encoder, corpus, reviews), device=device)
    _release(device)
    own = site.train(Method.HPTD)
    effort, trained = fine_tuning_of(site), _trained_on(site)
    pace = training_pace(_peer(plan, corpus, device))
    report.race(
        f"`train` with {reviews:,} reviews of `{corpus.name}`, encoding included, {device}: "
        f"{effort.epochs:g} epochs on {trained:,} (fine-tuning alone {effort.seconds:.0f} s)",
        own,
        f"Published training step, as many documents, batches of {pace.batch}",
        pace.seconds * trained * effort.epochs,
    )
