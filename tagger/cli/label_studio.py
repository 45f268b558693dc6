"""label-studio push."""

import click

from tagger.cli.terminal import open_home, progress_display, taxonomy_option
from tagger.domain.accounts import OPERATOR
from tagger.errors import InputError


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
