"""Reads text files."""

import re

from tagger.domain.documents import Extraction, Text
from tagger.errors import InputError
from tagger.extraction.cleaning import clean
from tagger.files import decode_text

MAX_TITLE_CHARACTERS = 200
SUPPORTED = "Tagger reads PDF and plain text. Save it as one of these."
# These decode as text, but their markup would decide the tags.
_MARKUP = {
    "RTF": re.compile(r"\{\\rtf"),
    "HTML": re.compile(r"<(!doctype html|html|head|body)\b", re.IGNORECASE),
    "XML": re.compile(r"<[?!a-zA-Z][^>]*>\s*<"),
    "PostScript": re.compile(r"%!PS"),
}


def read_plain(content: bytes) -> Extraction:
    try:
        body = clean(decode_text(content))
    except InputError as error:
        raise InputError(f"{error} {SUPPORTED}") from None
    for name, pattern in _MARKUP.items():
        if pattern.match(body):
            raise InputError(f"It is {name}. {SUPPORTED}")
    if not any(map(str.isalpha, body)):
        raise InputError("It holds no words.")
    first_line, more, _ = body.partition("\n")
    is_title = more and len(first_line) <= MAX_TITLE_CHARACTERS
    return Extraction(Text(first_line.strip("#=* \t") if is_title else "", body))
