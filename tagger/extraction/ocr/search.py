"""Finds the way up and the few languages that read a page, without reading it in all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from PIL import Image

from tagger.domain.documents import Text
from tagger.extraction.language import detect_language
from tagger.extraction.ocr.engine import (
    OcrLine,
    ScriptAndTurn,
    confidence,
    detect_script_and_turn,
    recognise,
)
from tagger.extraction.ocr.languages import FRAKTUR, LANGUAGES, Language, language

# A line's confidence is about 95 in the right language, and under 45 in the wrong script.
FAINT, LEGIBLE, SURE = 45, 60, 80
CERTAIN_TURN = 7
SAMPLE_LINES, SAMPLE_MARGIN = 8, 8
HAN_SCRIPTS = ("Han", "Japanese")  # they share most of their characters
LANGUAGES_AT_ONCE = 3
FRUITLESS_TRIALS = 4  # after which a document's pages try only the script that they seem to have


@dataclass(frozen=True)
class OcrAttempt:
    """The lines that OCR read from a picture, in one choice of languages and one way up."""

    picture: Image.Image
    codes: tuple[str, ...]
    lines: list[OcrLine]

    @cached_property
    def legible(self) -> list[OcrLine]:
        sure = list(filter(_is_legible, self.lines))
        if len(sure) <= 5:
            return sure if any(line.letters > 3 for line in sure) else []
        paragraphs = groupby(self.lines, key=lambda line: line.paragraph)
        sound = {number for number, lines in paragraphs if confidence(lines) >= LEGIBLE}
        return [
            line
            for line in self.lines
            if _is_legible(line)
            or (line.paragraph in sound and line.confidence >= FAINT and _is_long(line))
            or _is_heading_word(line.text)
        ]

    def below(self, least: float) -> list[OcrLine]:
        """Lists the lines that are shaped like writing, and were read with less confidence."""
        return [line for line in self.lines if line.confidence < least and _is_long(line)]

    @property
    def is_upright(self) -> bool:
        """Tells whether most lines are level and were read with confidence.

        Tesseract also reads lines that run downwards, but not in their order.
        """
        level = [line for line in self.legible if line.is_level]
        return 2 * len(level) > len(self.lines) and confidence(level) >= SURE

    @cached_property
    def worth(self) -> float:
        """Scores the attempt by how much it read and how surely, for choosing between attempts."""
        return sum(
            len(line.text) * max(0, line.confidence - LEGIBLE) * (1 if line.is_level else 0.5)
            for line in self.legible
        )

    @cached_property
    def language(self) -> Language | None:
        """Detects the language of what was read.

        Only one in a script that it was read in counts: garbage passes for any other.
        """
        text = " ".join(line.text for line in self.lines if line.confidence >= FAINT)
        iso = detect_language(Text("", text)).replace("nn", "no")
        scripts = {language(code).script for code in self.codes}
        return next((e for e in LANGUAGES.values() if e.iso == iso and e.script in scripts), None)


def _is_legible(line: OcrLine) -> bool:
    """Tells whether a line was read surely enough to keep.

    Specks and drawings yield short lines, which therefore have to be surer.
    """
    least = LEGIBLE if len(line.text) > 12 else SURE
    return line.confidence >= least and sum(map(str.isalnum, line.text)) > 1


def _is_heading_word(text: str) -> bool:
    """Tells whether a line is one long, capitalised word.

    Tesseract now and then has no confidence in a lone word that it has read rightly.
    """
    return len(text) > 5 and text.isalpha() and text.istitle()


def _is_long(line: OcrLine) -> bool:
    left, top, right, bottom = line.box
    return line.letters > 5 and right - left > 4 * (bottom - top)


def letters(lines: Sequence[OcrLine]) -> int:
    """Counts the letters in the lines."""
    return sum(line.letters for line in lines)


def sample_of(picture: Image.Image, lines: Sequence[OcrLine]) -> Image.Image:
    """Cuts out the widest of the lines, and sets them one below another in a new picture."""
    widest = sorted((line.box for line in lines), key=lambda box: box[0] - box[2])[:SAMPLE_LINES]
    gap = SAMPLE_MARGIN
    strips = [picture.crop((a, max(0, b - gap), c, d + gap)) for a, b, c, d in widest]
    size = strips[0].width + 4 * gap, sum(strip.height + 2 * gap for strip in strips)
    sample, top = Image.new("L", size, "white"), gap
    for strip in strips:
        sample.paste(strip, (2 * gap, top))
        top += strip.height + 2 * gap
    return sample


class PageRecogniser:
    """Reads each page of one document the way up and in the languages that suit it best.

    It tries first what read the last page, since that is likely to read the next.
    """

    def __init__(self, usable: Sequence[str], alive: Callable[[], None]) -> None:
        self._usable, self._fruitless = usable, 0
        self._alive, self._last = alive, [usable[0]]

    def read(self, picture: Image.Image, look: ScriptAndTurn) -> OcrAttempt:
        likely = [code for code in self._last if language(code).script == look.script]
        likely += self._of_script("Latin" if look.script == FRAKTUR else look.script)
        start = (*likely, *self._last)[:1]
        readings = []
        for more in (0,) if look.certainty >= CERTAIN_TURN else (0, 180, 90, 270):
            turned = picture.rotate(look.turn + more, expand=True)
            reading = self._in_its_scripts(self._read(turned, start), look.script)
            readings.append(reading)
            if reading.is_upright or not any(len(line.text) > 3 for line in reading.lines):
                break
        best = self._in_its_language(max(readings, key=lambda each: each.worth))
        if best.legible:
            self._last = list(dict.fromkeys([*best.codes, *self._last]))
        return best

    def _read(self, picture: Image.Image, codes: tuple[str, ...]) -> OcrAttempt:
        self._alive()
        return OcrAttempt(picture, codes, recognise(picture, codes))

    def _with(self, first: str, others: Sequence[str]) -> tuple[str, ...]:
        """Lists `first`, and after it the `others` that have another script.

        A second language of its script would only take time, and words from the first.
        """
        script = language(first).script
        rest = (code for code in others if language(code).script != script)
        return (first, *dict.fromkeys(rest))[:LANGUAGES_AT_ONCE]

    def _of_script(self, script: str) -> list[str]:
        return [code for code in self._usable if language(code).script == script]

    def _in_its_scripts(self, reading: OcrAttempt, script: str) -> OcrAttempt:
        """Tries the doubtful lines in one language of each script."""
        doubtful = reading.below(SURE)
        if 10 * letters(doubtful) <= letters(reading.lines) or {*self._usable} <= {*reading.codes}:
            return reading
        sample = sample_of(reading.picture, doubtful)
        best, score = "", max(LEGIBLE, confidence(doubtful)) + 5
        seems = detect_script_and_turn(sample).script or script
        for code in self._candidates(reading.codes, seems, confidence(doubtful) < LEGIBLE):
            if score > SURE and language(code).script not in (seems, *HAN_SCRIPTS):
                continue
            self._alive()
            lines = recognise(sample, [code], columns=False)
            if confidence(lines) > score and letters(lines) > 3:
                best, score = code, confidence(lines)
        if not best:
            self._fruitless += confidence(doubtful) < LEGIBLE
            return reading
        is_mixed = 4 * letters(reading.lines) > 5 * letters(doubtful)
        again = self._read(reading.picture, self._with(best, reading.codes if is_mixed else ()))
        return max(reading, again, key=lambda each: each.worth)

    def _candidates(self, tried: Sequence[str], script: str, is_lost: bool) -> list[str]:
        found = self._of_script(script)[:2]
        if script in HAN_SCRIPTS:
            found += [code for each in HAN_SCRIPTS for code in self._of_script(each)]
        if is_lost and self._fruitless < FRUITLESS_TRIALS:
            scripts = dict.fromkeys(language(code).script for code in self._usable)
            found += [self._of_script(each)[0] for each in scripts]
        return [code for code in dict.fromkeys(found) if code not in tried]

    def _in_its_language(self, reading: OcrAttempt) -> OcrAttempt:
        codes = reading.language.data_among(self._usable) if reading.language else []
        if not codes or codes[0] in reading.codes:
            return reading
        again = self._read(reading.picture, self._with(codes[0], reading.codes))
        return again if again.worth >= 0.9 * reading.worth else reading
