"""The commands that look after a home: `backup`, `restore`, `doctor` and `move-to-postgresql`."""

import math
import os
import sys
from pathlib import Path

import click

from tagger.cli.terminal import (
    MAX_LISTED,
    clear_of_progress,
    printable,
    progress_display,
    say,
    settings,
)
from tagger.errors import InputError

MOST_HOURS, KEPT = 365 * 24, 7


@click.command()
@click.argument("file")
@click.option(
    "--every",
    type=click.FloatRange(0, MOST_HOURS),
    metavar="HOURS",
    help="Have the worker repeat it, into the folder FILE. 0 ends that.",
)
@click.option("--keep", type=click.IntRange(1), help=f"With --every.  [default: {KEPT}]")
def backup(file: str, every: float | None, keep: int | None) -> None:
    """Copy the database, the uploaded files and the models, also while Tagger runs.

    If FILE is a folder, the backup is named by its time.
    """
    from tagger.services.home import existing_home
    from tagger.services.upkeep import backup_schedule, backups

    home, path = existing_home(settings()), Path(file).expanduser().resolve()
    if file.endswith(("/", os.sep)) and not path.is_dir() and every != 0:
        raise InputError(f"The folder {path} does not exist.")
    if (keep and every is None) or math.isnan(every or 0):
        raise click.UsageError("A schedule needs --every, with a number of hours.")
    if every is not None:
        schedule = (
            backup_schedule.BackupSchedule(str(path), every, keep or KEPT) if every > 0 else None
        )
        backup_schedule.save(home, schedule)
        say(f"{schedule} A running worker makes them." if schedule else "No backups are scheduled.")
        return
    with progress_display() as progress:
        made = backups.back_up(home, path, progress)
    click.echo(made.path)
    _end_with(made.lacking)


def _end_with(lacking: list[str]) -> None:
    for name in lacking[:MAX_LISTED]:
        say(f"Error: The stored file of {name} is missing or damaged.")
    if lacking:
        say("The backup has all the rest, with every text and review. See 'tagger doctor'.")
        sys.exit(1)


@click.command()
@click.argument("file", type=Path)
def restore(file: Path) -> None:
    """Check a backup, and make a new home of it."""
    from tagger.services.library import status_counts
    from tagger.services.upkeep import backups

    with progress_display() as progress:
        home = backups.restore(settings(), file, progress)
    count = status_counts.count_documents(home, None).documents
    click.echo(f"Restored {count:,} documents into {home.folder}")
    _end_with(backups.lacking_in(file))


@click.command()
def doctor() -> None:
    """Check the home, the device, the encoder and OCR."""
    from tagger.services.upkeep.doctor import examine

    all_fine = True
    with progress_display() as progress:
        for found in examine(settings(), progress):
            all_fine &= found.is_fine
            with clear_of_progress():
                mark = "ok" if found.is_fine else "FAULT"
                click.echo(printable(f"{mark:6}{found.part:10}{found.said}"))
    sys.exit(0 if all_fine else 1)


@click.command("move-to-postgresql")
@click.argument("address")
def move_to_postgresql(address: str) -> None:
    """Move the home's database into an empty PostgreSQL one, for several workers to share.

    ADDRESS is postgresql://USER:PASSWORD@HOST/DATABASE, or - to read that from standard input.
    """
    from tagger.services.home import existing_home
    from tagger.services.upkeep import postgresql

    moved = postgresql.move_to_postgresql(
        existing_home(settings()), sys.stdin.readline() if address == "-" else address
    )
    click.echo(f"The home {moved.folder} now keeps its database in {moved.database.name}")
