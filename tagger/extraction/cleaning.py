"""Repairs what typesetting and encodings do to text."""

import re
import unicodedata

_SOFT_HYPHEN = re.compile("\u00ad\n?")
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff\ufffd\ud800-\udfff]")
# Only ligatures and Arabic letter forms: full NFKC would also turn x² into x2.
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w+)-\n(\w+)")
_HYPHENATED = re.compile(r"(?<!\w)(?=(\w+-\w+))")
_NOT_IN_WORDS = re.compile("[\\\\_^`@<>\\[\\]{}\ufffd\ue000-\uf8ff]")


def clean(text: str) -> str:
    text = _INVISIBLE.sub("", _SOFT_HYPHEN.sub("", "\n".join(text.splitlines())))
    text = _PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    lines = (line.rstrip() for line in unicodedata.normalize("NFC", text).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def join_broken_words(text: str) -> str:
    """Drops a line-end hyphen, unless the text has the word with that hyphen elsewhere."""
    hyphenated = set(_HYPHENATED.findall(text.lower()))

    def join(found: re.Match[str]) -> str:
        start, end = found.groups()
        real = f"{start}-{end}".lower() in hyphenated or not (start.isalpha() and end.islower())
        return f"{start}{'-' * real}{end}"

    return _BROKEN_WORD.sub(join, text)


def is_garbled(text: str) -> bool:
    """A font without a character map yields words that are mostly strewn with symbols."""
    words = text.split()
    strewn = sum(len(word) for word in words if _NOT_IN_WORDS.search(word))
    return strewn > 0.6 * sum(map(len, words))
