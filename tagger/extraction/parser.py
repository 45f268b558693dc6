"""Lets other packages read and draw a document's file. The work is done in a child process."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from tagger.domain.documents import Extraction
from tagger.domain.progress import Progress, silent
from tagger.errors import InputError
from tagger.isolation.pool import Pool

_EXTRACT = "tagger.extraction.reading:extract"


class Parser:
    """Reads and draws documents in its own child processes. It is safe to share between threads."""

    def __init__(self) -> None:
        self._pool = Pool()

    def extract(
        self, source: Path | bytes, languages: tuple[str, ...] = (), progress: Progress = silent
    ) -> Extraction:
        """Reads a document's text. `languages` narrows OCR to some of the installed ones."""
        return cast(Extraction, self._pool.call(_EXTRACT, source, languages, progress=progress))

    def extract_each(
        self, sources: Sequence[Path | bytes], languages: tuple[str, ...], progress: Progress
    ) -> list[Extraction | InputError]:
        """Reads several documents. One that cannot be read gives its error as its result."""
        return self._pool.call_each(_EXTRACT, [(each, languages) for each in sources], progress)

    def warm_up(self) -> None:
        """Starts a process with the PDF library loaded, so that the first file need not."""
        self._pool.call("pkgutil:resolve_name", "tagger.extraction.pdf.pdf_files:IMAGE_PIXELS")

    def draw_page(self, path: Path, number: int) -> bytes:
        """Draws a page, counted from 1, as a PNG."""
        return bytes(self._pool.call("tagger.extraction.pdf.pdf_files:draw_page", path, number))

    def locate(self, path: Path, number: int, passage: str) -> list[list[float]]:
        """Finds a passage on a page, and returns a box for each of its lines.

        A box is left, top, width and height, as shares of the page.
        """
        boxes = self._pool.call("tagger.extraction.pdf.pdf_files:locate", path, number, passage)
        return list(map(list, boxes))
