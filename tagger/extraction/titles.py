"""Chooses the title of a document that has no pages to look at."""

import re

MAX_TITLE_CHARACTERS = 200
OPENING_CHARACTERS = 3000

# What programs and templates put into a file's properties.
_NO_TITLE = re.compile(
    r"microsoft (word|powerpoint)\b.*|.*\.(docx?|dotx?|rtf|odt|pptx?|pdf|txt|md|x?html?|epub|tex)"
    r"|.*\bpowerpoint( pr\w+)?|powerpoint[- ].{,12}|.* template|[a-z]:\\.*|https?://\S*"
    r"|(untitled|unknown( title)?|no title|(new |word )?(doc(ument)?|page)|title|presentation|slide"
    r"|no slide title|index|normal|default|folie|diapositiv[ae]|слайд|幻灯片|スライド)"
    r"([ -](document|page|presentation))? ?\d*",
    re.IGNORECASE,
)
_SECTION = re.compile(r"\d+(\.\d+)*\.? .*|[A-Za-z]+|table of contents|.*[.,;:。]", re.IGNORECASE)


def usable(title: str) -> str:
    """Returns a title on one line, or "" if it is too long, has no letters or is a placeholder."""
    title = " ".join(title.split())
    fits = len(title) <= MAX_TITLE_CHARACTERS and any(map(str.isalpha, title))
    return title if fits and not _NO_TITLE.fullmatch(title) else ""


def first_line(body: str) -> str:
    """Returns the first line with letters, if it could be a title and other lines follow it."""
    lines = body[:OPENING_CHARACTERS].split("\n")[:-1]
    return usable(next((line for line in lines if any(map(str.isalpha, line))), "").strip("#=*% "))


def office_title(body: str, displayed: str, stated: str) -> str:
    """Chooses among an office file's displayed title, its stated one and its first line.

    The title in a file's properties may be left from the file that it was copied from.
    """
    stated, first = usable(stated), first_line(body)
    confirmed = stated.casefold() in " ".join(body[:OPENING_CHARACTERS].casefold().split())
    if confirmed or _SECTION.fullmatch(first) or not first:
        return usable(displayed) or stated or first
    return usable(displayed) or first
