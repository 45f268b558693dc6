"""The commands that list and narrow the languages of scans: `ocr list` and `set`."""

import re

import click

from tagger.cli.terminal import open_home, printable, say
from tagger.domain.accounts import OPERATOR

LISTED_SCANS = 20


@click.group(invoke_without_command=True)
@click.pass_context
def ocr(context: click.Context) -> None:
    """List or narrow the languages that scans are read in."""
    if context.invoked_subcommand is None:
        context.invoke(list_languages)


@ocr.command("list")
def list_languages() -> None:
    """Print the installed languages, the newest held scans, and how to add a language."""
    from tagger.services.intake import ocr as service

    home = open_home()
    installed = service.installed_languages(home)
    for each in installed:
        click.echo(printable(f"{each.code}\t{each.name}\t{'in use' if each.in_use else 'off'}"))
    for document in service.held_scans(home, LISTED_SCANS):
        say(f"Held: {document.name}: {document.remark}")
    if more := service.other_languages():
        command = service.install_command([more[0].code])
        say(f"To add {more[0].name}, run `{command}`. Others go by these codes:")
        say(click.wrap_text(", ".join(f"{each.code} ({each.name})" for each in more)))


@ocr.command("set")
@click.argument("languages", nargs=-1, required=True)
def set_languages(languages: tuple[str, ...]) -> None:
    """Read scans only in these languages, or in "all" that are installed."""
    from tagger.services.intake import ocr as service

    home, typed = open_home(), re.findall(r"[^,+ ][^,+]*", ",".join(languages))
    released = service.choose_languages(home, OPERATOR, [] if typed == ["all"] else typed)
    say(f"Scans are read in: {', '.join(service.languages_in_use(home))}.")
    if released:
        say(f"Held scans that the worker will read again: {released:,}.")
