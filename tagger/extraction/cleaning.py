"""Repairs what typesetting and encodings do to text."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

import regex

_SOFT_HYPHEN = re.compile("\u00ad\n?")
_INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x9f\ufeff\ufffd-\uffff\ud800-\udfff"
    "\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]"  # breaks, and marks of direction
)
# Ligatures, Arabic letter forms, Kangxi radicals, wide letters and digits, and narrow kana.
# Full NFKC would also turn x² into x2.
_VARIANT_FORMS = re.compile(
    "[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f]+"
)
_STRETCHED = re.compile("(?<=[\u0621-\u063f\u0641-\u06d3])\u0640+(?=[\u0621-\u063f\u0641-\u06d3])")
# Fonts draw these radicals and characters with one glyph, and Unicode does not equate them.
_RADICALS = str.maketrans(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
    "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
)
_RADICAL = re.compile("[\u2e80-\u2ef3]")
_REPEATED_VOWEL_MARK = re.compile(r"([\u05b0-\u05c2\u064b-\u0652])\1+")
_PILE_OF_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")  # NFC takes time by its square
_SPLIT_THAI_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)[\u0e32\u0e33]")
# Signs and European letters need none of these repairs, and a search for each takes time.
_BEYOND_EUROPEAN = re.compile("[^\0-\u02ff\u0370-\u0482\u1e00-\u20cf\u2100-\u2bff]")

_LINE_END_HYPHEN = re.compile("[-\u2010]\n")
_WORD_END = regex.compile(r"(?r)(?<chained>\w-)?(?<word>\w+)")
_WORD_START = regex.compile(r"(?<word>\w+)(?<chained>-\w)?")
_WORD_OR_COMPOUND = regex.compile(r"\w+(?:-\n?\w+)*")
_CONJUNCTIONS = {"and", "und", "oder", "bzw", "sowie", "och", "og", "eller"}
_HYPHENATED_PREFIXES = {"self", "well", "cross", "half", "quasi", "two", "three", "single"}
_HYPHENATED_SUFFIXES = {"based", "specific", "related", "driven", "oriented", "friendly"}
SHORTEST_PART = 4  # letters; shorter words are also syllables


def clean(text: str) -> str:
    """Removes invisible characters and surplus blank lines, and normalises the forms of letters."""
    text = _INVISIBLE.sub("", _SOFT_HYPHEN.sub("", "\n".join(text.splitlines())))
    if _BEYOND_EUROPEAN.search(text):
        text = _PILE_OF_MARKS.sub(r"\1", text)
        text = _VARIANT_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _RADICAL.sub(lambda found: found[0].translate(_RADICALS), text)
        text = _SPLIT_THAI_AM.sub("\\1\u0e33", _STRETCHED.sub("", text))
        text = _REPEATED_VOWEL_MARK.sub(r"\1", unicodedata.normalize("NFC", text))
    lines = map(str.rstrip, unicodedata.normalize("NFC", text).split("\n"))
    return re.sub("\n\n\n+", "\n\n", "\n".join(lines)).strip()


def letters(text: str) -> str:
    """Reduces a text to its letters and digits, without case and letter forms, for comparing."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def join_broken_words(text: str) -> str:
    """Drops a line-end hyphen, unless the way that the text spells elsewhere shows it is real."""
    pieces = _LINE_END_HYPHEN.split(text)
    if len(pieces) == 1:
        return text
    spelling = _Spelling(text.replace("\u2010", "-"))
    joined = [pieces[0]]
    for before, after in pairwise(pieces):
        start, end = _WORD_END.match(before), _WORD_START.match(after)
        if start and end:
            chained = bool(start["chained"] or end["chained"])
            joined += [spelling.joint(start["word"], end["word"], chained), after]
        else:
            joined += ["-\n", after]
    return "".join(joined)


class _Spelling:
    """The words and compounds of a text, where no line end breaks them."""

    def __init__(self, text: str) -> None:
        self._words: set[str] = set()
        self._seen: Counter[str] = Counter()
        broken = []
        for found, count in Counter(_WORD_OR_COMPOUND.findall(text)).items():
            parts = found.split("-")
            if "\n" in found:
                broken.append(found.lower())
                continue
            self._words.update(parts)
            for form in parts + list(map("-".join, pairwise(parts))):
                self._seen[form.lower()] += count
        real = sum(word.replace("\n", "") in self._seen for word in broken)
        added = sum(word.replace("-\n", "") in self._seen for word in broken)
        # Word processors and browsers break lines only at hyphens that are there.
        self._hyphenates = added > 0 or real < 2

    def joint(self, start: str, end: str, chained: bool) -> str:
        """Chooses what stands between the two parts of a broken word."""
        closed, hyphenated = (self._seen[f"{start}{mark}{end}".lower()] for mark in ("", "-"))
        if hyphenated or (closed and not start[-1].isdigit()):
            return "" if closed > hyphenated else "-"
        if end in _CONJUNCTIONS:
            return "- "
        both_words = (
            min(len(start), len(end)) >= SHORTEST_PART
            and start.lower() in self._seen
            and end in self._words
        )
        capitals = start.isupper() and end.isupper() and len(start + end) > 2 * SHORTEST_PART
        one_word = (
            not any(map(str.isdigit, start + end))
            and len(start) > 1
            and (capitals or not (end[0].isupper() or start.isupper()))
        )
        affixed = start.lower() in _HYPHENATED_PREFIXES or (
            end in _HYPHENATED_SUFFIXES and len(start) >= SHORTEST_PART
        )
        real = chained or both_words or affixed
        return "" if one_word and self._hyphenates and not real else "-"
