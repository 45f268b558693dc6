"""Chooses a document's reader by its content. Runs in a reader's process."""

from pathlib import Path

from tagger.domain.documents import Extraction
from tagger.domain.progress import Progress
from tagger.extraction.plain import read_plain
from tagger.files import read_file


def extract(source: Path | bytes, languages: tuple[str, ...], progress: Progress) -> Extraction:
    content = source if isinstance(source, bytes) else read_file(source)
    # Readers accept a PDF after some stray bytes, but a text may also quote the header.
    framed = b"%PDF-" in content[:1024] and b"endobj" in content
    if framed or content.startswith(b"%PDF-"):
        from tagger.extraction import pdf

        return pdf.read_pdf(content)
    return read_plain(content)
