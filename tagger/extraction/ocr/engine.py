"""Runs Tesseract, which finds lines of words in a picture and says how sure it is of each."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree
from PIL import Image
from tesserocr import PSM, PyTessBaseAPI

from tagger.errors import UnreadScanError
from tagger.extraction.ocr.languages import ORIENTATION, data_files
from tagger.extraction.ocr.pictures import DPI, is_evenly_lit

# One threshold for a whole page finds its columns best, but loses whatever lies in a shadow.
ONE_THRESHOLD, LOCAL_THRESHOLDS = "0", "2"
_SCRIPT_NAMES = {"Hangul": "Korean", "Hiragana": "Japanese", "Katakana": "Japanese"}


@dataclass(frozen=True)
class OcrLine:
    words: tuple[tuple[str, float], ...]  # each with its confidence, from 0 to 100
    box: tuple[int, int, int, int]
    paragraph: int
    type_size: float

    @property
    def text(self) -> str:
        return " ".join(word for word, _ in self.words)

    @property
    def letters(self) -> int:
        return sum(map(str.isalpha, self.text))

    @property
    def is_level(self) -> bool:
        left, top, right, bottom = self.box
        return right - left > bottom - top

    @property
    def confidence(self) -> float:
        return confidence([self])


@dataclass(frozen=True)
class ScriptAndTurn:
    """A page's script and which way is up, as the shapes of its letters suggest."""

    turn: int = 0  # degrees counter-clockwise that set it upright
    certainty: float = 0
    script: str = ""


def confidence(lines: Iterable[OcrLine]) -> float:
    """Averages the confidence of the lines over their characters."""
    words = [word for line in lines for word in line.words]
    return sum(len(word) * sure for word, sure in words) / max(1, sum(len(w) for w, _ in words))


def detect_script_and_turn(picture: Image.Image) -> ScriptAndTurn:
    """Guesses a page's script and which way is up. It finds nothing on a page with few letters."""
    found = _engine_with_picture(picture, (ORIENTATION,), PSM.OSD_ONLY).DetectOrientationScript()
    if not found:
        return ScriptAndTurn()
    script = _SCRIPT_NAMES.get(found["script_name"], found["script_name"])
    return ScriptAndTurn(found["orient_deg"], found["orient_conf"], script)


def recognise(picture: Image.Image, codes: Sequence[str], *, columns: bool = True) -> list[OcrLine]:
    """Reads a picture's lines, in reading order. Each further language adds to the time."""
    engine = _engine_with_picture(picture, codes, PSM.AUTO if columns else PSM.SINGLE_BLOCK)
    # Unlike tesserocr's iterators, hOCR has the letters of right-to-left words in their order.
    page = etree.fromstring(engine.GetHOCRText(0))
    lines = []
    for paragraph, element in enumerate(page.iter("p")):
        for line in element:
            words = tuple(
                (text, _values(word, "x_wconf")[0])
                for word in line
                if (text := "".join(word.itertext()).strip(" \u200e\u200f"))
            )
            if words:
                left, top, right, bottom = map(int, _values(line, "bbox"))
                size = _values(line, "x_size")[0]
                lines.append(OcrLine(words, (left, top, right, bottom), paragraph, size))
    return lines


def _values(element: etree._Element, name: str) -> list[float]:
    properties = dict(each.split(maxsplit=1) for each in element.get("title", "").split(";"))
    return list(map(float, properties[name].split()))


def _engine_with_picture(picture: Image.Image, codes: Sequence[str], mode: PSM) -> PyTessBaseAPI:
    """Returns the engine for these languages, with the picture loaded into it."""
    files = data_files()
    # Chinese, Japanese and Korean load the data for vertical writing, if it is beside theirs.
    beside = [files[name] for code in codes if (name := f"{code}_vert") in files]
    engine = _engine(tuple(codes), (*(files[code] for code in codes), *beside))
    engine.SetPageSegMode(mode)
    method = ONE_THRESHOLD if is_evenly_lit(picture) else LOCAL_THRESHOLDS
    engine.SetVariable("thresholding_method", method)
    engine.SetImageBytes(picture.tobytes(), picture.width, picture.height, 1, picture.width)
    engine.SetSourceResolution(DPI)
    return engine


@lru_cache(4)
def _engine(codes: tuple[str, ...], files: tuple[Path, ...]) -> PyTessBaseAPI:
    # Tesseract takes all its languages from one folder, and they are installed in several.
    with TemporaryDirectory() as folder:
        try:
            for file in files:
                shutil.copy(file, folder)
            engine = PyTessBaseAPI(folder, "+".join(codes))
        except (OSError, RuntimeError) as error:
            raise UnreadScanError(
                f"The OCR data {files[0]} cannot be loaded. Install it again, or remove it."
            ) from error
    return engine
