"""export and label-studio push."""

from pathlib import Path

import click

from tagger.cli.output import write_output
from tagger.cli.terminal import open_home, progress_display, taxonomy_option
from tagger.domain.accounts import OPERATOR
from tagger.errors import InputError


@click.command()
@click.argument("format_name", metavar="FORMAT")
@click.option("--output", type=Path, metavar="FILE", help="[default: standard output]")
@click.option("--automatic", is_flag=True, help="Add automatic tags, marked as machine-made.")
@taxonomy_option
def export(format_name: str, output: Path | None, automatic: bool, taxonomy: str | None) -> None:
    """Write the reviewed labels. FORMAT is label-studio, label-studio-config or jsonl."""
    from tagger.services.exports import FORMATS, tagged_keys
    from tagger.services.taxonomies import find_taxonomy

    if format_name not in FORMATS:
        raise InputError(f"There is no format {format_name}. Choose from: {', '.join(FORMATS)}.")
    home = open_home()
    entry = find_taxonomy(home, taxonomy)
    chunks = FORMATS[format_name].write(home, entry, tagged_keys(home, entry, automatic=automatic))
    write_output(output, (chunk.encode() for chunk in chunks))


@click.group("label-studio")
def label_studio() -> None:
    """Work with a Label Studio server."""


@label_studio.command()
@taxonomy_option
def push(taxonomy: str | None) -> None:
    """Send the reviewed labels to the saved server, or to LABEL_STUDIO_URL."""
    from tagger.services import label_studio
    from tagger.services.taxonomies import find_taxonomy

    home = open_home()
    entry, server = find_taxonomy(home, taxonomy), label_studio.known_server(home, OPERATOR)
    if server is None:
        raise InputError(
            "No Label Studio server is set. Save one on the Export page, "
            "or set LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY."
        )
    with progress_display() as progress:
        report = label_studio.push(home, OPERATOR, entry, server, progress)
    click.echo(f"{report.summary()} {report.project_url}")
