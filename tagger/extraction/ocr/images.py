"""Reads scans that are image files. Each frame of a TIFF is a page."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pymupdf
from PIL import Image, ImageOps, UnidentifiedImageError

from tagger.domain.documents import PAGE_BREAK, Extraction, Text
from tagger.domain.progress import Progress
from tagger.errors import InputError, TooLargeError
from tagger.extraction.ocr import scan_reading
from tagger.extraction.ocr.pictures import picture_of_frame
from tagger.settings import MAX_PAGES

FORMATS = ("PNG", "JPEG", "TIFF", "JPEG2000", "WEBP", "BMP", "GIF")
MAX_PIXELS = 150_000_000  # of one page: A2 at 600 dpi
SHOWN_PIXELS = 3200  # along the longer side
LEAST_DPI = 72
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_TOO_LARGE = f"The image has more than {MAX_PIXELS:,} pixels. Save it at a lower resolution."


def read_image(content: bytes, languages: tuple[str, ...], progress: Progress) -> Extraction:
    image, frames = _open(content)
    pictures = (picture_of_frame(*_page(image, frame, "L")) for frame in frames)
    pages = scan_reading.read_pictures(pictures, len(frames), languages, progress)
    unread = {number: page.problem for number, page in enumerate(pages) if page.problem}
    written = sum(any(map(str.isalpha, page.text)) for page in pages)
    warning = scan_reading.hold_or_warn("The image has no text layer", unread, written, len(pages))
    title = next((page.title for page in pages if page.text), "")
    body = PAGE_BREAK.join(page.text for page in pages)
    return Extraction(Text(title, body), len(pages), warning)


def open_image(content: bytes, only: int | None = None) -> pymupdf.Document:
    """Makes a PDF of an image file, for showing its pages.

    With `only`, a page's number from 1, the other pages are left blank.
    """
    image, frames = _open(content)
    document = pymupdf.open()
    for number, frame in enumerate(frames, 1):
        if only not in (None, number):
            document.new_page()
            continue
        picture, width, height = _page(image, frame, "RGB")
        picture.thumbnail((SHOWN_PIXELS, SHOWN_PIXELS))
        picture.save(packed := io.BytesIO(), "JPEG", quality=92)
        page = document.new_page(width=width, height=height)
        page.insert_image(page.rect, stream=packed.getvalue(), keep_proportion=False)
    return document


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            yield
    except Image.DecompressionBombError as error:
        raise TooLargeError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise InputError("The image is damaged, or of a rare kind. Save it as PNG.") from error
    except (OSError, SyntaxError, TypeError, ValueError) as error:  # Pillow's decoders raise these
        raise InputError("The image is damaged: part of it is missing. Save it again.") from error


def _open(content: bytes) -> tuple[Image.Image, list[int]]:
    """Opens an image, and lists the frames that are pages.

    Only a TIFF has several: the further frames of other formats are previews or animation.
    """
    with _decoding():
        image, frames = Image.open(io.BytesIO(content), formats=FORMATS), []
        for frame in range(MAX_PAGES + 1 if image.format == "TIFF" else 1):
            try:
                image.seek(frame)
            except EOFError:
                break
            if image.width * image.height > MAX_PIXELS:
                raise TooLargeError(_TOO_LARGE)
            if not getattr(image, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                frames.append(frame)
    if frame == MAX_PAGES and image.tell() == frame:
        raise TooLargeError(f"The image has more than {MAX_PAGES:,} pages. Split it.")
    return image, frames or [0]


def _page(image: Image.Image, frame: int, mode: str) -> tuple[Image.Image, float, float]:
    """Returns a frame as a viewer shows it, with its width and height in points."""
    with _decoding():
        image.seek(frame)
        across, down = map(float, image.info.get("dpi", (0, 0)))
        # A fax's pixels are twice as high as they are wide. Other odd values mean "unknown".
        if not (across >= LEAST_DPI and down >= LEAST_DPI and 1 / 5 < across / down < 5):
            across = down = LEAST_DPI
        if image.getexif().get(0x0112, 1) in (5, 6, 7, 8):  # orientations that swap the axes
            across, down = down, across
        ImageOps.exif_transpose(image, in_place=True)
        picture = _on_paper(image, mode)
    return picture, picture.width * 72 / across, picture.height * 72 / down


def _on_paper(picture: Image.Image, mode: str) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # more than 8 bits, which Pillow would clip
        values = np.array(picture, np.float32)
        values *= 255 / (values.max() or 1)
        return Image.fromarray(values.astype(np.uint8)).convert(mode)
    if picture.mode == "LAB":
        return picture.getchannel("L").convert(mode)
    if not picture.has_transparency_data:
        return picture.convert(mode)
    if picture.mode != "RGBA":
        picture = picture.convert("RGBA")
    opacity = picture.getchannel("A")
    # Light lettering on nothing would vanish on white.
    darkest = next((at for at, n in enumerate(picture.convert("L").histogram(opacity)) if n), 0)
    paper = Image.new(mode, picture.size, "black" if darkest > 160 else "white")
    paper.paste(picture.convert(mode), mask=opacity)
    return paper
