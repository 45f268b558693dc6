"""Chooses a PDF's title from its first pages."""

import re
from itertools import pairwise

from tagger.extraction.cleaning import join_broken_words, letters
from tagger.extraction.pdf.layer.line import Line, PageLines, usual_size
from tagger.extraction.pdf.layer.paragraphs import join_lines, paragraphs, tidy

PAGES = 3
LONGEST = 250
_KINDS = (
    r"(original|research|review|regular|full length|short|technical|working|discussion|white)?"
    r" ?(article|paper|research|communication|report)s?( in press)?|open access|review|letters?"
    r"|(accepted|author'?s?) (author )?manuscript|preprint|draft|confidential|sample|copy"
    r"|proposed rules|rules and regulations|notices|federal register"
    r"|abstract|introduction|summary|(table of )?contents|preface|references|keywords"
    r"|inhalt(sverzeichnis)?|einleitung|sommaire|table des matières|índice|содержание|目 ?[录次]"
    r"|(part|chapter) [\divx]+|(doctoral |master'?s? |bachelor'?s? |phd )?(thesis|dissertation)"
    r"|(master|bachelor|diplom)arbeit|thèse( de doctorat)?|tesis doctoral|.{0,6}学位论文"
    r"|university of( \w+){1,2}|(\w+ ){1,2}university"
    r"|elsevier|springer|sciencedirect|jstor|researchgate|hal|open science|plos one|ieee access"
)
# What is set large without being the title: kinds of paper, sections, publishers and journals.
_BOILERPLATE = re.compile(
    rf"[\W\d]*({_KINDS})[\W\d]*$|(\w+ ){{0,3}}journal( of| for| on|$)|(ieee|acm) transactions"
    r"|(proceedings|transactions|annals|bulletin) of |(zeitschrift für|revista de) |arxiv:"
    r"|https?:|www\.|doi\b|issn|vol(ume|\.) ?\d|downloaded from|this (is|page|article|paper) ",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d]{4,}")
_JOURNAL_BANNER = re.compile(r"journal homepage|contents lists available", re.IGNORECASE)
_COVER_SHEET = re.compile(
    r"terms (and|&) conditions of use|take.?down policy|this is an? .{0,30}version of"
    r"|citation for published version|to cite this (version|article)|researchgate\.net",
    re.IGNORECASE,
)


def find_title(sheets: list[PageLines], recorded: str) -> str:
    """Finds the title on the first pages, or returns "".

    `recorded` is the metadata's title, which is too often a file's name to trust it alone.
    """
    pages = [sheet for sheet in sheets[:PAGES] if sheet.lines]
    body_size = usual_size(line for sheet in sheets[: 3 * PAGES] for line in sheet.lines)
    covers = [s for s in pages[:1] if _COVER_SHEET.search(" ".join(n.text for n in s.lines))]
    ordered = [sheet for sheet in pages if sheet not in covers][:1] + covers + pages[1:2]
    found = next(filter(None, (_most_prominent(sheet, body_size) for sheet in ordered)), "")
    wanted = letters(recorded)
    if wanted in letters(found) or _BOILERPLATE.match(recorded):
        return found
    for sheet in pages:
        for text, first in _headings(sheet):
            stands_out = first.bold or first.size > 1.1 * body_size or not found
            if letters(text) == wanted and stands_out:
                return text
    return found


def _most_prominent(sheet: PageLines, body_size: float) -> str:
    headings = [(text, line) for text, line in _headings(sheet) if _may_be_title(text)]
    banner = [n.baseline for n in sheet.lines if _JOURNAL_BANNER.match(n.text)]
    headings = [
        (text, line) for text, line in headings if line.baseline > max(banner, default=-1e9)
    ]
    # A short word further down is a label, or a slip of OCR.
    headings = headings[:2] + [found for found in headings[2:] if len(found[0].encode()) > 10]
    if not headings:
        return ""
    largest = max(line.size for _, line in headings)
    if largest > 1.1 * body_size:
        text, line = next(found for found in headings if found[1].size > 0.97 * largest)
        # A word or two at the very top, over a long heading, is the name of a journal.
        if (
            len(text) < 25
            and text.isascii()
            and sheet.in_margin(line, 0.1)
            and len(sheet.lines) > 30
        ):
            longer = (t for t, n in headings if n.size > 1.35 * body_size and len(t.split()) > 4)
            return next(longer, text)
        return text
    if bold := [text for text, line in headings[:10] if line.bold and not text.endswith(".")]:
        wordy = max(bold, key=lambda text: len(_WORD.findall(text)))
        return wordy if len(bold[0].split()) < 4 else bold[0]
    opening = paragraphs(sheet.lines, sheet.right_to_left)[0]
    text, line = headings[0]
    return (
        text if line is opening.first and opening.lines < 3 and text[-1] not in ".,:;\u3002" else ""
    )


def _may_be_title(text: str) -> bool:
    return not _BOILERPLATE.match(text) and text[-1] not in ",;\u060c\u061b"


def _headings(sheet: PageLines) -> list[tuple[str, Line]]:
    """Lists each short run of lines in one type, with its first line."""
    runs = [sheet.lines[:1]]
    for above, below in pairwise(sheet.lines):
        step = (below.baseline - above.baseline) / above.size
        reach = 2.1 if above.size > 13 else 1.6
        alike = above.bold == below.bold or above.size > 13
        if above.same_size(below) and alike and 0 < step < reach:
            runs[-1].append(below)
        else:
            runs.append([below])
    found = []
    for run in runs:
        if sum(len(line.text) for line in run) <= LONGEST:
            text = " ".join(join_broken_words(tidy(join_lines(run))).split())
            text = text.rstrip("*\u2217\u2020\u2021\u22c6\u2606 ")  # marks of footnotes
            if sum(map(str.isalpha, text)) > max(2 * text.isascii(), 1, len(text) / 3):
                found.append((text, run[0]))
    return found
