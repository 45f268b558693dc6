"""Tells a catalogue from a document, by a look at its start."""

import re
from itertools import pairwise

from tagger.archives import is_zip, open_zip, package_format
from tagger.domain.catalogues.contents import CatalogueFormat, Role
from tagger.errors import InputError
from tagger.formats.catalogues.headings import known_roles

HEAD_BYTES, HEAD_LINES = 2**18, 8
_LEADER = re.compile(rb"\d{5}[ -~]{7}\d{5}[ -~]{7}([ -~]{3}\d{9})+\x1e")
_MARCXML = re.compile(r"<(\w+:)?(controlfield|datafield)\s[^<>]*tag\s*=")
_JSON = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')
_URIS = re.compile(r'\t"?<[^\s<>]+>( +<[^\s<>]+>)*"?\s*$')
_WORKBOOK_STREAM = "Workbook\0".encode("utf-16-le")


def _head(content: bytes) -> str:
    """Decodes a file's start well enough to see ASCII in any encoding.

    That spares the cost of finding out which encoding it is.
    """
    return content[:HEAD_BYTES].replace(b"\0", b"").decode("latin-1").lstrip("ï»¿þÿ \t\r\n")


def catalogue_format(name: str, content: bytes) -> CatalogueFormat | None:
    """Detects a catalogue's format, or returns None for a file that is no catalogue.

    The name counts only where the content leaves doubt.
    """
    suffix = name.rpartition(".")[2].lower()
    if is_zip(content):
        is_workbook = package_format(open_zip(content)) in ("xlsx", "ods")
        return CatalogueFormat.TABLE if is_workbook else None
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return CatalogueFormat.TABLE if suffix == "xls" and _WORKBOOK_STREAM in content else None
    if _LEADER.match(content[:HEAD_BYTES].lstrip(b"\xef\xbb\xbf \r\n")):
        return CatalogueFormat.MARC
    if (head := _head(content)).startswith(("%PDF-", "{\\rtf")):
        return None
    if head.startswith("=LDR  "):
        raise InputError("It is MARC as text (.mrk). Save it as binary MARC or as MARCXML.")
    if head.startswith("<") and _MARCXML.search(head):
        return CatalogueFormat.MARCXML
    if _JSON.match(head) or suffix in ("jsonl", "ndjson", "json"):
        return CatalogueFormat.JSON
    lines = [line for line in re.split("[\r\n]", head, maxsplit=100)[:100] if line.strip(" \t;,")]
    # Annif's corpora have no header, but end their lines with URIs.
    is_corpus = 2 * sum(bool(_URIS.search(line[-1000:])) for line in lines) >= max(len(lines), 1)
    is_table = suffix in ("csv", "tsv", "tab") or is_corpus or _has_header(lines)
    return CatalogueFormat.TABLE if is_table else None


def _has_header(lines: list[str]) -> bool:
    for line, below in pairwise(lines[:HEAD_LINES]):
        for separator in "\t;,|":
            # A Markdown table, or "Title, abstract, keywords" in a sentence, is no header.
            if line.startswith("|") or f"{separator} " in line or separator not in below:
                continue
            roles = known_roles(line[:10_000].split(separator))
            if len(roles) > 1 and roles & {Role.TITLE, Role.TEXT}:
                return True
    return False


def is_subject_file(name: str, content: bytes) -> bool:
    """Tells whether a file can hold the subjects of the document beside it, as for Annif."""
    suffix, head = name.rpartition(".")[2].lower(), _head(content)
    if suffix == "tsv":
        return not head or bool(re.match(r'"?(<\S+>|\w+://)', head))
    return suffix == "key" and not is_zip(content)
