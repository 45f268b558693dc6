"""The commands that run Tagger and report its state: `serve`, `worker` and `status`."""

import os
import time
from contextlib import suppress
from pathlib import Path

import click

from tagger.cli.terminal import json_option, open_home, print_fields, say, settings, taxonomy_option
from tagger.settings import WORK


def _watch(context: click.Context, option: click.Parameter, folder: Path | None) -> None:
    """Sets the watched folder, and checks it.

    It goes through the environment, from which the worker's process takes its settings.
    """
    if folder:
        os.environ["TAGGER_WATCH"] = str(folder.expanduser().resolve())
    if (chosen := settings()).watched:
        from tagger.services.intake.watching import check_folder

        check_folder(chosen.home, chosen.watched)


watch_option = click.option(
    "--watch",
    type=Path,
    metavar="DIR",
    callback=_watch,
    expose_value=False,
    help="Add the files that are dropped into this folder.",
)


def _work(context: click.Context, option: click.Parameter, work: str | None) -> None:
    if work:
        os.environ["TAGGER_WORK"] = work


work_option = click.option(
    "--work",
    type=click.Choice(WORK, case_sensitive=False),
    callback=_work,
    expose_value=False,
    help="What the worker takes, where several share a home.  [default: all]",
)


@click.command()
@watch_option
@work_option
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free from 8501]")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def serve(port: int | None, no_browser: bool) -> None:
    """Run the app and its worker."""
    from tagger import server

    with suppress(KeyboardInterrupt):
        server.serve(settings(), port, open_browser=not no_browser)


@click.command()
@watch_option
@work_option
def worker() -> None:
    """Read, score and train in the background, without the app."""
    from tagger.services.home import existing_home
    from tagger.worker.supervisor import checked_for_work, supervised_worker

    # A share that is not mounted must not become a new home, for which it would wait for ever.
    home = checked_for_work(open_home() if settings().work == "all" else existing_home(settings()))
    with suppress(KeyboardInterrupt), supervised_worker(home):
        say("The worker is running. Stop it with Ctrl+C.")
        while True:
            time.sleep(60)


@click.command()
@json_option
@taxonomy_option
def status(as_json: bool, taxonomy: str | None) -> None:
    """Count the documents, and name the live model."""
    from tagger.services.library import status_counts
    from tagger.services.tagging import versions
    from tagger.services.taxonomy import taxonomies

    home = open_home()
    entry = taxonomies.find_taxonomy_if_any(home, taxonomy)
    counts = status_counts.count_documents(home, entry)
    live = versions.find_model(home, entry) if entry else versions.starter_model(home)
    model = {"method": live.method, "encoder": live.encoder, "version": live.version}
    fields = {
        name: getattr(counts, name) for name in ("documents", "reviewed", "pending", "failed")
    }
    described = ", ".join(filter(None, [f"version {live.version}", live.method, live.encoder]))
    print_fields(fields | {"model": model if as_json else described}, as_json)
