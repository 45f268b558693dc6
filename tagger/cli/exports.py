"""export."""

from pathlib import Path

import click

from tagger.cli.output import write_output
from tagger.cli.terminal import open_home, taxonomy_option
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
