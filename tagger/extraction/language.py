"""Tells the language of a text."""

from functools import cache
from typing import Any

from tagger.domain.documents import Text

SAMPLES, SAMPLE_CHARACTERS = 4, 200
FEWEST_LETTERS = 20
LEAST_CONFIDENCE = 0.7
_NO_LANGUAGE = "zxx"


def normal_code(code: str) -> str:
    """So that 'en_GB' and 'EN-gb' are one language."""
    return code.lower().replace("_", "-")


def detect_language(text: Text) -> str:
    """An ISO 639 code, or "" if the text is too short or leaves doubt."""
    whole = f"{text.title} {text.body}"
    # From all over the text, since a cover or an abstract may be in another language.
    step = max(SAMPLE_CHARACTERS, -(-len(whole) // SAMPLES))
    sample = "".join(whole[at : at + SAMPLE_CHARACTERS] for at in range(0, len(whole), step))
    if sum(map(str.isalpha, sample)) < FEWEST_LETTERS:
        return ""
    code, confidence = _identifier().classify(sample)
    return code if confidence >= LEAST_CONFIDENCE and code != _NO_LANGUAGE else ""


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # half a second, with its model

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
