"""Chooses how to read a document by its content. Runs in the parser's child process."""

from pathlib import Path

from tagger.archives import is_zip, open_zip, package_format
from tagger.domain.documents import Extraction
from tagger.domain.progress import Progress
from tagger.extraction import refusals, signatures
from tagger.files import read_file


def extract(source: Path | bytes, languages: tuple[str, ...], progress: Progress) -> Extraction:
    content = source if isinstance(source, bytes) else read_file(source)
    if is_zip(content):
        return _read_package(content)
    if signatures.IMAGE.match(content):
        from tagger.extraction.ocr import images

        return images.read_image(content, languages, progress)
    if lead := signatures.RTF.match(content):
        from tagger.extraction.office import office_files

        return office_files.read_rtf(content[lead.end() :])
    refusals.check_signature(content)
    if signatures.is_pdf(content):
        from tagger.extraction.pdf import pdf_files

        return pdf_files.read_pdf(content, languages, progress)
    from tagger.extraction.text import plain

    return plain.read_plain(content)


def _read_package(content: bytes) -> Extraction:
    archive = open_zip(content)
    kind = package_format(archive)
    if kind == "epub":
        from tagger.extraction.office import epub

        return epub.read_epub(archive)
    if kind in ("docx", "pptx", "odt", "odp"):
        from tagger.extraction.office import office_files

        return office_files.read_package(archive, kind)
    raise refusals.refusal_of_package(archive, kind)
