"""Parses XML without reading any file or address that it names."""

import re

from lxml import etree

from tagger.errors import InputError, TooLargeError
from tagger.files import decode_text
from tagger.settings import MAX_XML_DEPTH

type Element = etree._Element


def xml_text(content: bytes) -> str:
    """Decodes an XML file in the encoding that is detected, and drops its declaration."""
    return without_declaration(decode_text(content))


def without_declaration(text: str) -> str:
    """Removes the XML declaration, whose encoding is no longer true once a text is decoded."""
    return re.sub(r"\A\s*<\?xml\s[^>]*>", "", text)


def refuse_external_entities(text: str) -> None:
    """Refuses XML with an entity that names another file or address.

    No parser fetches one, but they fail obscurely or leave a silent gap.
    """
    if entity := re.search(r"<!ENTITY\s+(?:%\s+)?(\S+)\s+(?:SYSTEM|PUBLIC)\b", text):
        raise InputError(
            f"Its entity {entity[1]} names another file or address, which is never read. "
            "Put that text into the file itself."
        )


def parse_xml(content: bytes | str) -> Element:
    """Parses XML into its root element, without comments or processing instructions.

    Give a package's part as bytes, and a file that people may have edited as `xml_text`.
    """
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise TooLargeError(f"Its XML is nested more than {MAX_XML_DEPTH} deep.") from None
        raise InputError(f"It is not valid XML: {error.msg}.") from None
