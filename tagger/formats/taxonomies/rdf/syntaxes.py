"""Tells the RDF syntaxes apart, and parses them within the limits."""

import re
from collections.abc import Iterator
from itertools import accumulate

from pyoxigraph import Quad, RdfFormat, parse

from tagger.errors import InputError, TooLargeError
from tagger.formats.taxonomies.xml_files import plain_rdf_xml
from tagger.settings import MAX_XML_DEPTH

BASE = "file:///"  # relative ids resolve against this, and lose it again

_XML = re.compile(r"\s*+<(\?xml|!--|!DOCTYPE|[\w.-]+(:[\w.-]+)?\s+[\w:.-]+\s*=|\w+>\s*<\w+>)", re.I)
_JSON = re.compile(r"""(\s|//.*+)*+(\[\s*+)?\{\s*+(["'}]|/[/*])|\s*+\[\s*+(\]\s*+$|\[\s*+\[)""")
# N-Triples is a part of Turtle.
_TURTLE = re.compile(
    r"(\s|#[^\r\n]*+)*+(@prefix|@base|(?i:prefix\s+[\w.-]*:|base)\s*<"
    r"|(<[^<>\s]*+>|_:\S++)\s*+(<[^<>\s]*+>\s*+[<\"_]|a\s+<))"
)
_JSON_FILLING = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++')


def syntax_of(text: str, suffix: str = "") -> RdfFormat | None:
    """Detects a text's RDF syntax, or returns None if it has none.

    The suffix counts only for a file that starts wrongly, whose error it makes clearer.
    """
    if _XML.match(text):
        return RdfFormat.RDF_XML
    if _JSON.match(text):
        return RdfFormat.JSON_LD
    if _TURTLE.match(text) or (suffix in (".ttl", ".nt") and "skos" in text):
        return RdfFormat.TURTLE
    return None


def statements(text: str, syntax: RdfFormat, *, is_part: bool = False) -> Iterator[Quad]:
    """Parses a text into RDF statements.

    With `is_part`, it is one part of a vocabulary, and has blank nodes of its own, whatever it
    calls them.
    """
    source: str | bytes = text
    if syntax == RdfFormat.RDF_XML:
        source = plain_rdf_xml(text)
    elif syntax == RdfFormat.JSON_LD:
        _check_nesting(text)
    try:
        yield from parse(source, syntax, base_iri=BASE, lenient=True, rename_blank_nodes=is_part)
    except SyntaxError as error:
        if "LoadDocumentCallback" in error.msg:
            raise InputError(
                "Its @context names another file or address, which is never fetched. "
                "Paste that context into the file, or import the vocabulary as Turtle or RDF/XML."
            ) from None
        raise InputError(f"It is not valid {syntax.name}: {error.msg}") from None


def _check_nesting(text: str) -> None:
    steps = (1 if bracket in "[{" else -1 for bracket in _JSON_FILLING.sub("", text))
    if any(depth > MAX_XML_DEPTH for depth in accumulate(steps)):
        raise TooLargeError(f"Its JSON is nested more than {MAX_XML_DEPTH} deep.")
