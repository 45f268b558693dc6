"""Chooses a document's reader by its content. Runs in a reader's process."""

import re
from pathlib import Path

from tagger.archives import is_zip, open_zip, package_format
from tagger.domain.documents import Extraction
from tagger.domain.progress import Progress
from tagger.extraction import refusals
from tagger.files import read_file

_IMAGE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP|BM....\0{4}..\0\0"
    rb"|\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    re.DOTALL,
)
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")


def extract(source: Path | bytes, languages: tuple[str, ...], progress: Progress) -> Extraction:
    content = source if isinstance(source, bytes) else read_file(source)
    if is_zip(content):
        return _read_package(content)
    if _IMAGE.match(content):
        from tagger.extraction import images

        return images.read_image(content, languages, progress)
    if lead := _RTF.match(content):
        from tagger.extraction import office

        return office.read_rtf(content[lead.end() :])
    refusals.check_signature(content)
    # Readers accept a PDF after some stray bytes, but a text may also quote the header.
    if content.startswith(b"%PDF-") or (b"%PDF-" in content[:1024] and b"endobj" in content):
        from tagger.extraction import pdf

        return pdf.read_pdf(content, languages, progress)
    from tagger.extraction import plain

    return plain.read_plain(content)


def _read_package(content: bytes) -> Extraction:
    archive = open_zip(content)
    kind = package_format(archive)
    if kind == "epub":
        from tagger.extraction import epub

        return epub.read_epub(archive)
    if kind in ("docx", "pptx", "odt", "odp"):
        from tagger.extraction import office

        return office.read_package(archive, kind)
    raise refusals.of_package(archive, kind)
