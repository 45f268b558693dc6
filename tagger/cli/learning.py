"""train and calibrate."""

import math

import click

from tagger.cli.terminal import open_home, progress_display, say, taxonomy_option
from tagger.domain.accounts import OPERATOR
from tagger.domain.training import JobKind, JobRequest, Method, ThresholdMode
from tagger.settings import encoder_name

force_option = click.option("--force", is_flag=True, help="Promote even a worse model.")


@click.command()
@click.option("--method", type=click.Choice(Method, False), default="hptd", show_default=True)
@click.option("--encoder", help="A hub name or a folder.  [default: the live model's]")
@click.option("--minutes", type=float, default=10, show_default=True, help="Bounds fine-tuning.")
@force_option
@taxonomy_option
def train(
    method: Method, encoder: str | None, minutes: float, force: bool, taxonomy: str | None
) -> None:
    """Train and calibrate a model, and promote it unless it is worse."""
    if not 0 < minutes < math.inf:
        raise click.BadParameter("give a number above 0.", param_hint="--minutes")
    encoder = encoder and encoder_name(encoder)
    _run(JobRequest(JobKind.TRAIN, method, encoder, minutes, force=force), taxonomy)


@click.command()
@click.option("--mode", type=click.Choice(ThresholdMode, False), help="[default: the live model's]")
@force_option
@taxonomy_option
def calibrate(mode: ThresholdMode | None, force: bool, taxonomy: str | None) -> None:
    """Retune confidences and thresholds alone."""
    _run(JobRequest(JobKind.CALIBRATE, mode=mode, force=force), taxonomy)


def _run(request: JobRequest, taxonomy: str | None) -> None:
    from filelock import Timeout

    from tagger.services import jobs
    from tagger.services.taxonomies import find_taxonomy

    home = open_home()
    entry, lock = find_taxonomy(home, taxonomy), jobs.training_lock(home)
    if request.kind is JobKind.TRAIN:
        jobs.cancel_scheduled_jobs(home, OPERATOR, entry)
    jobs.fail_abandoned_jobs(home)
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        say("Waiting for another run to finish")
        held = lock.acquire()
    with held, progress_display() as progress:
        job = jobs.request_job(home, OPERATOR, entry, request)
        from tagger.services.learning import run_job

        made = run_job(home, job.pk, progress)
    if request.kind is JobKind.TRAIN and made.method is not request.method:
        say("There are too few reviews to fine-tune HPTD, so this is the quick stage alone.")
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
