"""Tells the language of a text, and names a language by one code."""

import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from tagger.domain.documents import Text
from tagger.errors import InputError

SAMPLES, SAMPLE_CHARACTERS = 8, 200
FEWEST_LETTERS = 20
LEAST_CONFIDENCE = 0.7
_NO_LANGUAGE = "zxx"
_LOADING = threading.Lock()
_LEADER = re.compile(r"\.[. ]{4,}")  # in a table of contents
# MARC's withdrawn codes, old Java locales, and names that ISO 639 qualifies.
_ALIASES = {
    **{"scc": "sr", "scr": "hr", "mol": "ro", "iw": "he", "in": "id", "ji": "yi"},
    **{"greek": "el", "malay": "ms", "swahili": "sw", "nepali": "ne", "farsi": "fa"},
}
# The identifier often takes the standard language for these varieties of it.
_VARIETIES = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "pcm": "en", "hbo": "he"}
_VARIETIES["nb"] = "no"  # its name for Bokmål


@lru_cache(maxsize=1024)
def normal_code(code: str) -> str:
    """Returns a language's one code: 'en' for 'eng', 'en_GB' and 'English'.

    It is "" for what names no single language.
    """
    if not (whole := code.strip().lower()):
        return ""
    from iso639 import Language, LanguageNotFoundError  # it loads its tables

    for name in (whole, re.split(r"[-_.,;|(\s]", whole)[0]):
        try:
            language = Language.match(_ALIASES.get(name, name), strict_case=False)
        except LanguageNotFoundError:
            continue
        return "" if language.scope == "S" else language.part1 or language.part3  # S: special
    return ""


def detect_language(text: Text) -> str:
    """Returns the ISO 639 code of a text's language, or "" if it is too short or leaves doubt."""
    sample = _sample(text)
    if sum(map(str.isalpha, sample)) < FEWEST_LETTERS:
        return ""
    best, confidence = next(iter(_shares(sample).items()))
    return best if confidence >= LEAST_CONFIDENCE and best != _NO_LANGUAGE else ""


def likelihoods(text: Text, candidates: Sequence[str]) -> dict[str, float]:
    """Estimates how likely a text is to be in each of the candidate languages.

    The sum falls short of 1 if the text is clearly in none of them.
    """
    sample = _sample(text)
    shares, codes = _shares(sample), {each: normal_code(each) for each in candidates}
    if unknown := [each for each, code in codes.items() if not code]:
        raise InputError(f"{unknown[0]!r} is not the code of a language.")
    codes = {each: _VARIETIES.get(code, code) for each, code in codes.items()}
    if not any(map(str.isalpha, sample)):
        return dict.fromkeys(candidates, 0.0)
    total = sum(shares[code] for code in codes.values())
    scale = total if total and detect_language(text) in ("", *codes.values()) else 1
    return {each: shares[code] / scale for each, code in codes.items()}


def _sample(text: Text) -> str:
    """Takes pieces from all over a text, as a cover or an abstract may be in another language."""
    whole = _LEADER.sub(" ", f"{text.title} {text.body}")
    step = max(SAMPLE_CHARACTERS, -(-len(whole) // SAMPLES))
    return "".join(whole[at : at + SAMPLE_CHARACTERS] for at in range(0, len(whole), step))


def _shares(sample: str) -> dict[str, float]:
    """Gives each language's probability, the likeliest first.

    One that the identifier does not know has 0.
    """
    shares: dict[str, float] = defaultdict(float)
    for code, share in identifier().rank(sample):
        shares[_VARIETIES.get(code, code)] += float(share)
    return shares


def is_gibberish(text: str) -> bool:
    """Tells whether the letters are likelier those of a cipher than of any language."""
    code, confidence = identifier().classify(text)
    return bool(code == _NO_LANGUAGE and confidence >= 0.5)


def identifier() -> Any:
    """Returns the language identifier, which is loaded on first use."""
    with _LOADING:  # or each thread that comes early would load its own
        return _load_identifier()


@cache
def _load_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # half a second, with its model

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
