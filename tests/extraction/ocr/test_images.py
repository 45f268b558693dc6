import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from tagger.domain.progress import silent
from tagger.errors import InputError, TooLargeError, UnreadScanError
from tagger.extraction.ocr.images import open_image, read_image
from tests.support.files.scans import ENGLISH, RUSSIAN, saved, scan, tiff

MARKED = Image.new("L", (80, 40), 255)
MARKED.paste(0, (0, 0, 20, 20))


def on_its_side():
    exif = Image.Exif()
    exif[0x0112] = 6
    return MARKED.rotate(90, expand=True), {"exif": exif}


def as_shown(content):
    page = open_image(content)[0]
    drawn = page.get_pixmap(dpi=600)
    picture = Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples)
    shape = round(page.rect.width / page.rect.height, 1)
    return shape, (np.asarray(picture.convert("L").resize((4, 2), Image.BOX)) < 100).tolist()


@pytest.mark.parametrize(
    ("kind", "picture", "options"),
    [
        *((kind, MARKED, {}) for kind in ("PNG", "JPEG", "JPEG2000", "WEBP", "BMP", "GIF")),
        *((kind, *on_its_side()) for kind in ("JPEG", "TIFF")),
        ("JPEG", MARKED.convert("CMYK"), {}),
        ("PNG", Image.merge("LA", [Image.new("L", MARKED.size), ImageOps.invert(MARKED)]), {}),
        ("PNG", Image.fromarray(np.asarray(MARKED, np.uint16) * 200 + 5000), {}),
        (
            "TIFF",
            MARKED.resize((80, 20)).convert("1"),
            {"dpi": (200, 100), "compression": "group4"},
        ),
        ("TIFF", MARKED, {"dpi": (1, 1)}),
    ],
)
def test_every_kind_of_image_is_shown_alike(kind, picture, options):
    marks = [[True, False, False, False], [False] * 4]
    assert as_shown(saved(picture, kind, **options)) == (2, marks)


def test_frames_are_pages_and_a_minority_of_unread_ones_is_a_warning():
    english, russian = scan(ENGLISH, dpi=100), scan(RUSSIAN)
    content = tiff(english, russian, english)
    found = read_image(content, ("eng",), silent)
    assert (found.text.body, found.pages) == (f"{ENGLISH}\f\f{ENGLISH}", 3)
    assert found.warning.startswith("Pages that OCR could not read: 2 (of 3). Its writing looks")
    assert [bool(page.get_images()) for page in open_image(content, only=3)] == [False, False, True]


def test_an_image_without_words_is_held():
    with pytest.raises(UnreadScanError, match="no words"):
        read_image(saved(scan("")), (), silent)


@pytest.mark.parametrize("side", [13_000, 30_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    header = bytearray(saved(MARKED, "BMP"))
    header[18:26] = side.to_bytes(4, "little") * 2
    with pytest.raises(TooLargeError, match="150,000,000 pixels"):
        read_image(bytes(header), (), silent)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=40)
@given(st.sampled_from(["PNG", "JPEG", "TIFF"]), st.floats(0, 1))
def test_a_file_that_is_cut_off_is_refused_or_whole(kind, share):
    content = saved(MARKED, kind)
    try:
        shown = as_shown(content[: int(share * len(content))])
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert shown == as_shown(content)
