"""Detects text that has the wrong characters, through its fonts or its encoding."""

import re
import unicodedata
from functools import cache, lru_cache

from tagger.extraction.language import is_gibberish

GARBLED_SHARE = 0.3  # of a page's characters
_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ufffd\ue000-\uf8ff\U000f0000-\U0010ffff]")
# Real words hold a few of these. Cyrillic or Greek that is read as Latin holds nothing else.
_SELDOM = re.compile("[\u00a1-\u02ff\u2500-\u27bf]")
# Pieces of a drawn box, other than its upright lines, among letters.
_BOXED_IN = re.compile(r"\w[\u2504-\u254f\u2552-\u259f]\w")
_FIGURE = re.compile(r"\d{3}|\d[.,]\d|\d\d%")
_WORD = re.compile(r"\S{4,}")
# Each alphabet's commonest letters make up two thirds of a text, and two fifths of a cipher.
_RARER = "bfghjkmpqvwxyzBFGHJKMPQVWXYZ\u0431\u0433\u0436\u0437\u0439\u0444-\u044f"
_RARER_OR_STREWN = re.compile(rf"[{_RARER}!#$%&*+;<=>?@\[\\\]^_`{{|}}~\"]")
_HAN = re.compile("[\u3400-\u9fff]")
# Without spaces, one Greek letter or private character would spoil a whole line.
_UNSPACED = "[\u3001\u3002\u3041-\u30ff\u4e00-\u9fff\uff0c]"
_UNSPACED_RUN = re.compile(f"{_UNSPACED}{_UNSPACED}+")
_MIXING = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH"}
_COMMON_HAN = (("gb2312", 0xD7), ("big5", 0xC6), ("euc_jp", 0xCF))  # where the first level ends
FEWEST_CHARACTERS = 40  # to judge by their frequencies
SAMPLE = 1000


def is_garbled(lines: list[str]) -> bool:
    whole = " ".join(lines)
    least = GARBLED_SHARE * (len(whole) - whole.count(" "))
    if not whole.isascii() or not whole.isprintable():
        if sum(len(word) for word in _unusual_words(whole) if _is_spoilt(word)) > least:
            return True
        han = _HAN.findall(whole)
        if len(han) > max(least, FEWEST_CHARACTERS) and _mostly_rare(han):
            return True
    if _is_numbered_by_use(whole):
        return True
    # The identifier takes half a second to load, so it sees only what is suspect.
    suspect = " ".join(filter(None, map(_suspect_words, lines)))
    return len(suspect) > max(1.2 * least, FEWEST_CHARACTERS) and is_gibberish(suspect[:SAMPLE])


def is_noise(line: str) -> bool:
    """Tells whether one line is garbled on a page that is otherwise sound.

    A heading or a label may have a broken font of its own.
    """
    if line.isascii() and line.isprintable():
        return False
    return sum(map(len, filter(_is_impossible, _unusual_words(line)))) > 0.6 * len(line)


def _unusual_words(text: str) -> list[str]:
    words = _UNSPACED_RUN.sub(lambda run: " ".join(run[0]), text).split()
    return [word for word in words if not (word.isascii() and word.isprintable())]


def _is_spoilt(word: str) -> bool:
    """Tells whether a word is impossible, or has lost even one letter within it."""
    return _is_impossible(word) or bool(len(word) > 3 and _UNMAPPED.search(word, 1))


@lru_cache(maxsize=2**13)
def _is_impossible(word: str) -> bool:
    varied = len(set(word)) > 2  # not a rule or a row of dots
    if 3 * len(_UNMAPPED.findall(word)) >= len(word) or _BOXED_IN.search(word):
        return True
    if len(word) > 3 and varied and len(_SELDOM.findall(word)) >= 0.75 * len(word):
        return not all("\u2500" <= character <= "\u259f" for character in word)  # a drawn box
    return len(set(map(_script, word)) - {""}) > 2


@cache
def _script(character: str) -> str:
    if unicodedata.category(character) not in ("Ll", "Lu", "Lo"):
        return ""
    script = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "?").split()[0]
    return "CJK" if script in _MIXING else script


def _is_numbered_by_use(text: str) -> bool:
    """Tells whether a text shows a font's own numbers for its letters.

    A font's subset gives ASCII's first signs to the letters that it meets first.
    """
    counts = sorted(map(text.count, '!"#$%&'))
    frequent = sum(counts) > 0.1 * len(text) and counts[-3] > max(2, 0.015 * len(text))
    return frequent and sum(map(str.isalpha, text)) < 0.4 * len(text)


def _mostly_rare(han: list[str]) -> bool:
    return sum(map(_is_common, han)) < 0.7 * len(han)


@cache
def _is_common(han: str) -> bool:
    return any(b"" < han.encode(name, "ignore")[:1] <= bytes([last]) for name, last in _COMMON_HAN)


def _suspect_words(line: str) -> str:
    """Returns a line's longer words, if their letters are oddly distributed. Formulas have few."""
    if len(_RARER_OR_STREWN.findall(line)) < 0.28 * len(line):
        return ""
    return " ".join(
        word for word in _WORD.findall(line) if len(set(word)) > 2 and not _FIGURE.search(word)
    )
