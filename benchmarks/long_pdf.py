"""Times the reading of generated two-column PDFs of 20, 100 and 1,000 pages, as a Markdown table.

Fails if 1,000 pages cost more than twelve times 100.
"""

import random
import textwrap
import time
from collections.abc import Callable
from functools import partial

import click
import pymupdf

from tagger.extraction.pdf.pdf_files import read_pdf
from tests.support.samples import WORDS

PAGES = (20, 100, 1000)
LINES = 56  # in a column
MOST_TIMES = 12
REPEATS = 3


def book(pages: int) -> bytes:
    """With running heads, page numbers and words that line ends break."""
    chance, words = random.Random(pages), " ".join(WORDS.values()).split()
    document = pymupdf.open()
    for number in range(1, pages + 1):
        page = document.new_page()
        page.insert_text((50, 40), f"Harbour Yearbook, part {number // 30}", fontsize=8)
        for left in (50, 310):
            lines = textwrap.wrap(" ".join(chance.choices(words, k=9 * LINES)), 50)[:LINES]
            for at in range(0, LINES - 1, 7):
                lines[at], lines[at + 1] = f"{lines[at]} har-", f"bour {lines[at + 1][:45]}"
            page.insert_text((left, 80), lines, fontsize=9, lineheight=1.35)
        page.insert_text((290, 810), str(number), fontsize=8)
    return bytes(document.tobytes(deflate=True))


def plain_text(content: bytes) -> list[str]:
    return [page.get_text() for page in pymupdf.open(stream=content).pages()]


def cpu_seconds(action: Callable[[], object]) -> float:
    started = time.process_time()
    action()
    return time.process_time() - started


@click.command(help=__doc__)
def main() -> None:
    click.echo("| Pages | Tagger (s) | PyMuPDF's plain text (s) |\n|---|---|---|")
    seconds = {}
    for pages in PAGES:
        content = book(pages)
        seconds[pages], plain = (
            min(cpu_seconds(partial(read, content)) for _ in range(REPEATS))
            for read in (read_pdf, plain_text)
        )
        click.echo(f"| {pages:,} | {seconds[pages]:.3g} | {plain:.3g} |")
    times = seconds[1000] / seconds[100]
    click.echo(f"\n1,000 pages cost {times:.1f} times 100.")
    if times > MOST_TIMES:
        raise click.ClickException(f"That is more than {MOST_TIMES} times.")


if __name__ == "__main__":
    main()
