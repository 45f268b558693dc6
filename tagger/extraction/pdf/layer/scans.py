"""Finds the pages whose writing may be in a picture, or drawn as outlines."""

from collections import Counter

import pymupdf

from tagger.extraction.pdf.layer.line import PageLines

MARGIN = 0.12  # of the page's height: where stamps and download notices go
STAMP_CHARACTERS = 200
HEADING_SIZE = 15  # points
SCAN_SHARE, CAPTIONED_SCAN_SHARE = 0.2, 0.7  # of the page's area
FEWEST_OUTLINES = 100  # and five more for each character of a caption
LETTER_HEIGHT = 30  # points, at most
FACET_SEGMENTS = 5  # at most, in a plot's meshes and markers; nearly all letters have more

Picture = tuple[int, int, int]  # width, height and bytes


def pictured_pages(document: pymupdf.Document, sheets: dict[int, PageLines]) -> list[int]:
    """Lists the pages whose writing may be in a picture, or drawn as outlines.

    `sheets` are without their running lines.
    """
    written = {
        number: count
        for number, sheet in sheets.items()
        if (count := body_characters(sheet)) < STAMP_CHARACTERS
    }
    pictures = {number: _pictures(document[number]) for number in written}
    uses = Counter(picture for number in written if written[number] for picture in pictures[number])
    found = []
    for number, count in written.items():
        page = document[number]
        # Slides share a background, while each scan is another picture.
        shares = [s for picture, s in pictures[number].items() if not count or uses[picture] < 3]
        marks = page.get_bboxlog()
        if count and any(kind == "ignore-text" for kind, _ in marks):
            continue  # it has been through OCR
        paths = [box for kind, box in marks if kind == "fill-path" and box[3] - box[1] > 2]
        bare = not any(kind.endswith("text") for kind, _ in marks)
        covered = sum(shares) > (CAPTIONED_SCAN_SHARE if count else SCAN_SHARE)
        fewest = FEWEST_OUTLINES + 5 * count
        if (
            covered
            or (bare and (shares or paths))
            or (len(paths) > fewest and _outlines(page) > fewest)
        ):
            found.append(number)
    return found


def _outlines(page: pymupdf.Page) -> int:
    """Counts the filled shapes that may be letters."""
    return sum(
        "f" in shape["type"]
        and 2 < shape["rect"][3] - shape["rect"][1] < LETTER_HEIGHT
        and len(shape["items"]) > FACET_SEGMENTS
        for shape in page.get_cdrawings()
    )


def erase_text(page: pymupdf.Page) -> None:
    """Erases a page's text in memory only, so that OCR reads just what the text layer lacks."""
    page.add_redact_annot(page.rect * page.derotation_matrix, cross_out=False)
    page.apply_redactions(pymupdf.PDF_REDACT_IMAGE_NONE, pymupdf.PDF_REDACT_LINE_ART_NONE)


def body_characters(sheet: PageLines) -> int:
    """Counts a page's characters, without the small type in its top and bottom margins."""
    body = (n for n in sheet.lines if n.size >= HEADING_SIZE or not sheet.in_margin(n, MARGIN))
    return sum(len(line.text) for line in body)


def _pictures(page: pymupdf.Page) -> dict[Picture, float]:
    """Lists a page's pictures, with the share of the page that each covers."""
    shares: dict[Picture, float] = {}
    for image in page.get_image_info():
        picture = image["width"], image["height"], image["size"]
        share = pymupdf.Rect(image["bbox"]).get_area() / max(page.rect.get_area(), 1)
        shares[picture] = shares.get(picture, 0) + share
    return shares
