"""The commands that work with a Label Studio server: `label-studio push`, `pull` and `revoke`."""

from typing import TYPE_CHECKING

import click

from tagger.cli.terminal import end_with, open_home, progress_display, say, taxonomy_option
from tagger.domain.accounts import OPERATOR
from tagger.domain.intake import IntakeReport
from tagger.errors import InputError

if TYPE_CHECKING:
    from tagger.services.home import Home
    from tagger.services.label_studio import Server

project_option = click.option(
    "--project",
    type=click.IntRange(1),
    metavar="ID",
    help="Use this project from now on, such as one made by hand.",
)


@click.group("label-studio")
def label_studio() -> None:
    """Work with the saved Label Studio server, or with LABEL_STUDIO_URL."""


def _server(home: Home) -> Server:
    from tagger.services.label_studio import known_server

    if server := known_server(home, OPERATOR):
        return server
    raise InputError(
        "No Label Studio server is set. Save one on the Export page, "
        "or set LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY."
    )


@label_studio.command()
@taxonomy_option
@project_option
@click.option("--reviewed-only", is_flag=True, help="Create tasks only for reviewed documents.")
@click.option(
    "--tree-address",
    metavar="URL",
    help="Tagger's address for annotators' browsers, which then load the tree from it. "
    "It is remembered; '' puts the tree back in the labelling config.",
)
def push(
    taxonomy: str | None, project: int | None, reviewed_only: bool, tree_address: str | None
) -> None:
    """Send the taxonomy and the documents, with their suggestions and reviews."""
    from tagger.services import label_studio
    from tagger.services.taxonomy.taxonomies import find_taxonomy

    home = open_home()
    with progress_display() as progress:
        report = label_studio.push(
            home,
            OPERATOR,
            find_taxonomy(home, taxonomy),
            _server(home),
            progress,
            reviewed_only=reviewed_only,
            tree_address=tree_address,
            project_id=project,
        )
    click.echo(f"{report.summary()} {report.project_url}")
    for warning in report.warnings:
        say(f"Warning: {warning}")


@label_studio.command()
@taxonomy_option
@project_option
def pull(taxonomy: str | None, project: int | None) -> None:
    """Bring annotations back as reviews. Disagreements go to the review queue."""
    from tagger.services import label_studio
    from tagger.services.taxonomy.taxonomies import find_taxonomy

    home = open_home()
    entry, server = find_taxonomy(home, taxonomy), _server(home)
    with progress_display() as progress:
        report = label_studio.pull(home, OPERATOR, entry, server, progress, project_id=project)
    click.echo(report.summary())
    end_with(IntakeReport(failures=report.invalid))


@label_studio.command()
@taxonomy_option
def revoke(taxonomy: str | None) -> None:
    """Revoke the key with which editors load the tree. The next push makes a new one."""
    from tagger.services.label_studio.trees import revoke_tree_keys
    from tagger.services.taxonomy.taxonomies import find_taxonomy

    home = open_home()
    click.echo(f"Keys revoked: {revoke_tree_keys(home, OPERATOR, find_taxonomy(home, taxonomy))}.")
