"""The commands that make a new model: `train` and `calibrate`."""

from typing import Any

import click

from tagger.cli.terminal import open_home, progress_display, say, taxonomy_option
from tagger.cli.training_options import (
    SEED,
    EnumChoice,
    selection_option,
    training_settings,
    turn_to_train,
)
from tagger.domain.accounts import OPERATOR
from tagger.domain.jobs import JobKind
from tagger.domain.training.runs import Ablation, Method, ThresholdMode, TrainingRequest
from tagger.settings import encoder_name

force_option = click.option("--force", is_flag=True, help="Promote even a worse model.")
mode_option = click.option(
    "--mode", type=EnumChoice(ThresholdMode), help="Of the thresholds.  [default: the live model's]"
)


@click.command()
@click.option("--method", type=EnumChoice(Method), default="hptd", show_default=True)
@click.option("--encoder", help="A hub name or a folder.  [default: the live model's]")
@click.option(
    "--without", type=EnumChoice(Ablation), multiple=True, help="A part of HPTD to leave out."
)
@click.option("--seed", type=SEED, default=0, show_default=True)
@training_settings
@mode_option
@force_option
@taxonomy_option
def train(encoder: str | None, taxonomy: str | None, **settings: Any) -> None:
    """Train and calibrate a model, and promote it unless it is worse."""
    _run(
        TrainingRequest(JobKind.TRAIN, encoder=encoder and encoder_name(encoder), **settings),
        taxonomy,
    )


@click.command()
@mode_option
@selection_option
@force_option
@taxonomy_option
def calibrate(taxonomy: str | None, **settings: Any) -> None:
    """Retune confidences and thresholds alone."""
    _run(TrainingRequest(JobKind.CALIBRATE, **settings), taxonomy)


def _run(request: TrainingRequest, taxonomy: str | None) -> None:
    from tagger.services.jobs import running
    from tagger.services.taxonomy.taxonomies import find_taxonomy
    from tagger.services.training import requests

    request.check()
    home = open_home()
    entry = find_taxonomy(home, taxonomy)
    if request.kind is JobKind.TRAIN:
        requests.cancel_scheduled_jobs(home, OPERATOR, entry)
    running.fail_abandoned_jobs(home)
    with turn_to_train(home), progress_display() as progress:
        job = requests.request_job(home, OPERATOR, entry, request)
        from tagger.services.training.run import run_training

        made = running.run_job(home, job.pk, run_training, progress)
    if request.kind is JobKind.TRAIN and made.method is not request.method:
        say("There are too few reviews to fine-tune HPTD, so this is the quick stage alone.")
    if request.kind is JobKind.TRAIN and made.effort:
        say(f"Fine-tuned for {made.effort}.")
    verdict = made.verdict
    assert verdict is not None
    for name, version, scores in [
        ("New", made.version, verdict.new),
        ("Current", made.rival_version, verdict.current),
    ]:
        if scores:
            click.echo(
                f"{name} model (version {version}): micro-F1 {scores.micro}, "
                f"macro-F1 {scores.macro}, on {verdict.documents:,} held-out reviews"
            )
    outcome = "is now live" if verdict.promote else "was not promoted"
    click.echo(f"Version {made.version} ({made.method}) {outcome}. {verdict.reason}")
