"""The RDF namespaces that are read and written, and the URIs that Tagger makes for concepts."""

import re
from urllib.parse import quote, unquote

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
DCT = "http://purl.org/dc/terms/"
MADS = "http://www.loc.gov/mads/rdf/v1#"
ISO_THES = "http://purl.org/iso25964/skos-thes#"
TAGGER = "urn:tagger:terms#"  # what SKOS has no way to say

_MINTED = re.compile(r"urn:tagger:concept:[^:]*:")


def minted_uri(taxonomy_name: str, id_: str) -> str:
    """Makes a URI for a concept whose id is no URI."""
    return f"urn:tagger:concept:{quote(taxonomy_name, safe='')}:{quote(id_, safe='')}"


def id_of(uri: str) -> str:
    """Returns the id within a URI that `minted_uri` made, and any other URI as it is."""
    return unquote(uri[minted.end() :]) if (minted := _MINTED.match(uri)) else uri
