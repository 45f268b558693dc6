"""Writes a command's result to where its --output says."""

from collections.abc import Iterable
from pathlib import Path

import click

from tagger.cli.terminal import say
from tagger.files import write_whole


def write_output(output: Path | None, chunks: Iterable[bytes]) -> None:
    """Writes the chunks to `output`, or to standard output without one.

    A file is replaced whole. A pipe or a device is written to.
    """
    if output is None or (output.exists() and not output.is_file()):
        with click.open_file(str(output or "-"), "wb") as stream:
            stream.writelines(chunks)
    else:
        write_whole(output.resolve(), chunks)
        say(f"Wrote {output}")
