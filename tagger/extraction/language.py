"""Tells the language of a text, and names a language by one code."""

import re
from functools import cache, lru_cache
from typing import Any

from tagger.domain.documents import Text

SAMPLES, SAMPLE_CHARACTERS = 8, 200
FEWEST_LETTERS = 20
LEAST_CONFIDENCE = 0.7
_NO_LANGUAGE = "zxx"
_LEADER = re.compile(r"\.[. ]{4,}")  # in a table of contents
# MARC's withdrawn codes, old Java locales, and names that ISO 639 qualifies.
_ALIASES = {
    **{"scc": "sr", "scr": "hr", "mol": "ro", "iw": "he", "in": "id", "ji": "yi"},
    **{"greek": "el", "malay": "ms", "swahili": "sw", "nepali": "ne", "farsi": "fa"},
}
# The identifier often takes the standard language for these varieties of it.
_VARIETIES = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "pcm": "en", "hbo": "he"}


@lru_cache(maxsize=1024)
def normal_code(code: str) -> str:
    """'eng', 'en_GB' and 'English' are all 'en'. "" for what names no single language."""
    from iso639 import Language, LanguageNotFoundError  # it loads its tables

    whole = code.strip().lower()
    for name in (whole, re.split(r"[-_.,;|(\s]", whole)[0]):
        try:
            language = Language.match(_ALIASES.get(name, name), strict_case=False)
        except LanguageNotFoundError:
            continue
        return "" if language.scope == "S" else language.part1 or language.part3  # S: special
    return ""


def detect_language(text: Text) -> str:
    """An ISO 639 code, or "" if the text is too short or leaves doubt."""
    whole = _LEADER.sub(" ", f"{text.title} {text.body}")
    # From all over the text, since a cover or an abstract may be in another language.
    step = max(SAMPLE_CHARACTERS, -(-len(whole) // SAMPLES))
    sample = "".join(whole[at : at + SAMPLE_CHARACTERS] for at in range(0, len(whole), step))
    if sum(map(str.isalpha, sample)) < FEWEST_LETTERS:
        return ""
    ranked = [(_VARIETIES.get(code, code), share) for code, share in _identifier().rank(sample)]
    best: str = ranked[0][0]
    confidence = sum(share for code, share in ranked if code == best)
    return best if confidence >= LEAST_CONFIDENCE and best != _NO_LANGUAGE else ""


def is_gibberish(text: str) -> bool:
    """Whether the letters are likelier those of a cipher than of any language."""
    code, confidence = _identifier().classify(text)
    return bool(code == _NO_LANGUAGE and confidence >= 0.5)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # half a second, with its model

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
