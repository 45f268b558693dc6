"""Turns a page into the picture that OCR reads best: grey, level, and with type of a usual size."""

import math

import numpy as np
import pymupdf
from PIL import Image, ImageChops, ImageFilter

DPI = 300
USUAL_SIDE, LEAST_SIDE, MOST_SIDE = 3300, 1600, 30_000  # pixels along the longer side
MOST_PIXELS = 50_000_000
MOST_ENLARGEMENT = 5
MOST_SPECKS = 0.002  # as a share of the pixels
MOST_SKEW, HARMLESS_SKEW = 15, 1  # degrees


def _side(width: float, height: float, own_pixels: float) -> float:
    """Chooses the length of a picture's longer side, in pixels.

    Sizes in points may be made up, so a scan is not enlarged on their word alone.
    """
    longer = max(width, height)
    printed = min(longer * DPI / 72, own_pixels)
    usual = min(USUAL_SIDE, max(LEAST_SIDE, MOST_ENLARGEMENT * own_pixels))
    return min(max(printed, usual), MOST_SIDE, longer * math.sqrt(MOST_PIXELS / (width * height)))


def picture_of_page(page: pymupdf.Page) -> Image.Image:
    area = page.rect
    own_pixels = [
        max(image["width"], image["height"])
        for image in page.get_image_info()
        if pymupdf.Rect(image["bbox"]).get_area() > 0.8 * area.get_area()
    ]
    side = _side(area.width, area.height, max(own_pixels, default=math.inf))
    zoom = side / max(area.width, area.height)
    drawn = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csGRAY)
    return _level(_without_specks(Image.frombytes("L", (drawn.width, drawn.height), drawn.samples)))


def picture_of_frame(frame: Image.Image, width: float, height: float) -> Image.Image:
    """Prepares an image's grey frame for OCR. Its `width` and `height` are in points."""
    zoom = _side(width, height, max(frame.size)) / max(width, height)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    return _level(_without_specks(frame.resize(size, Image.Resampling.LANCZOS)))


def is_evenly_lit(picture: Image.Image) -> bool:
    """Tells whether the paper is about as bright everywhere."""
    small = picture.reduce(max(1, max(picture.size) // 200))
    paper = np.asarray(small.filter(ImageFilter.MaxFilter(7)))
    darkest, brightest = np.percentile(paper, (3, 97))
    return bool(darkest > 0.8 * brightest)


def _without_specks(picture: Image.Image) -> Image.Image:
    x, y = picture.width // 2, picture.height // 2
    middle = picture.crop((max(0, x - 300), max(0, y - 300), x + min(x, 300), y + min(y, 300)))
    pixels = np.asarray(middle, float)
    specks = np.abs(pixels - np.asarray(middle.filter(ImageFilter.BoxBlur(1)))) > 200
    is_speckled = specks.sum() > MOST_SPECKS * specks.size
    return picture.filter(ImageFilter.MedianFilter()) if is_speckled else picture


def _level(picture: Image.Image) -> Image.Image:
    """Straightens a skewed picture.

    When it is level, ink falls into the fewest rows, or columns if the page is on its side.
    """
    small = picture.reduce(max(1, max(picture.size) // 800))
    ink = np.asarray(ImageChops.subtract(small.filter(ImageFilter.BoxBlur(4)), small)) > 16
    ys, xs = np.nonzero(ink)
    if len(xs) < 200:
        return picture

    def sharpness(degrees: float) -> float:
        slope = math.tan(math.radians(degrees))
        profiles = (np.rint(each).astype(int) for each in (ys - slope * xs, xs + slope * ys))
        steps = (np.diff(np.bincount(each - each.min())) for each in profiles)
        return max(float(np.square(each).sum()) for each in steps)

    skew = float(max(np.arange(-MOST_SKEW, MOST_SKEW + 0.1, 0.25), key=sharpness))
    if abs(skew) < HARMLESS_SKEW:
        return picture
    paper = int(np.median(np.asarray(small)))
    return picture.rotate(skew, Image.Resampling.BILINEAR, expand=True, fillcolor=paper)
