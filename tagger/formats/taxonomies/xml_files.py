"""Checks a vocabulary's XML, and explains what is never expanded."""

from contextlib import suppress

from lxml import etree

from tagger.errors import InputError, TooLargeError
from tagger.formats.taxonomies.terms import RDF
from tagger.markup import Element, parse_xml, refuse_external_entities, without_declaration

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


class _NoTree:
    """A parser's target that keeps nothing: a tree takes many times the file's size."""

    def close(self) -> None:
        pass


def xml_root(text: str) -> Element:
    try:
        return parse_xml(without_declaration(text))
    except InputError as error:
        refuse_external_entities(text)
        if "amplification" in str(error):
            raise TooLargeError("Its XML entities expand to far more than the file.") from None
        raise


def plain_rdf_xml(text: str) -> bytes:
    """Checks RDF/XML, and returns it without entities.

    The RDF parser would set no limit to them, as it sets none to nesting.
    """
    if RDF in text and "<!DOCTYPE" not in text and " lang=" not in text:
        content = without_declaration(text).encode()
        with suppress(etree.XMLSyntaxError):  # which is explained below
            parser = etree.XMLParser(target=_NoTree())  # type: ignore[call-overload]
            etree.fromstring(content, parser)
            return content
    root = xml_root(text)
    if RDF not in root.nsmap.values():
        raise InputError(
            f"It is XML whose root is <{etree.QName(root).localname}>, "
            "and neither SKOS in RDF/XML nor a DSpace vocabulary."
        )
    for element in root.iterfind(".//*[@lang]"):  # as in the ACM's classification
        element.set(_XML_LANG, element.attrib.pop("lang"))
    return etree.tostring(root, encoding="utf-8")
