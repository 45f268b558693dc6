"""What commands share: the home, messages and progress on standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.domain.progress import Progress, throttled
from tagger.errors import InputError
from tagger.settings import Settings, load_settings

if TYPE_CHECKING:
    from tagger.domain.intake import IntakeReport
    from tagger.services.home import Home

LOG_SECONDS = 10
MAX_LISTED = 100

taxonomy_option = click.option("--taxonomy", metavar="NAME", help="Needed if there are several.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
paths_argument = click.argument("paths", nargs=-1, required=True, type=Path)


def settings() -> Settings:
    return load_settings(click.get_current_context().find_root().params["home"])


def open_home() -> Home:
    from tagger.services.home import Home

    return Home(settings())


def printable(text: str) -> str:
    """Replaces unprintable characters with spaces, as users' text must not steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else " " for c in text)


def say(message: str) -> None:
    """Prints a message on standard error."""
    click.echo(printable(message), err=True)


def print_fields(fields: dict[str, Any], as_json: bool) -> None:
    lines = (f"{name.replace('_', ' ')}: {value}" for name, value in fields.items())
    click.echo(json.dumps(fields) if as_json else printable("\n".join(lines)))


@contextmanager
def naming_file_in_errors(path: Path) -> Iterator[None]:
    """Names the file in the errors that it causes."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def end_with(report: IntakeReport) -> None:
    """Lists what went wrong, and fails if anything was refused."""
    for kind, lines in ("Warning", report.notes), ("Error", report.failures):
        for line in lines[:MAX_LISTED]:
            say(f"{kind}: {line}")
        if len(lines) > MAX_LISTED:
            say(f"{len(lines) - MAX_LISTED:,} more {kind.lower()}s are not shown.")
    if report.failures:
        sys.exit(1)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Shows progress: as a bar in a terminal, and in a log as a line now and then."""
    if not sys.stderr.isatty():
        yield throttled(
            lambda stage, share: say(f"{stage}: {share:.0%}" if share else stage), LOG_SECONDS
        )
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}, {remaining} left"
    with tqdm(total=1, leave=False, bar_format=layout, desc="Starting") as bar:

        def draw(stage: str, share: float) -> None:
            if stage != bar.desc:
                bar.desc = stage
                bar.reset()
            bar.n = share
            bar.refresh()

        yield throttled(draw, 0.1)


def clear_of_progress() -> AbstractContextManager[None]:
    """Lifts the bar off the terminal while results are printed."""
    from tqdm import tqdm

    lifted: AbstractContextManager[None] = tqdm.external_write_mode()
    return lifted
