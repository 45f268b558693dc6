import pytest
from pyoxigraph import RdfFormat, parse, serialize

from tagger.errors import InputError
from tagger.formats.taxonomies import read_taxonomy

TURTLE = b"""
@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Scheme" .
:science a skos:Concept ; skos:prefLabel "Wissenschaft"@de, "Science"@en ; skos:narrower :optics .
:optics a skos:Concept ; xl:prefLabel [ xl:literalForm "Optics"@en ] ; skos:altLabel "Light"@en ;
    skos:notation "053" ; skos:scopeNote "Not eyes"@en .
:lenses skos:prefLabel "Lenses" ; skos:broader :optics .
:aether a skos:Concept ; skos:prefLabel "Aether" ; <http://www.w3.org/2002/07/owl#deprecated> true .
"""


@pytest.mark.parametrize("suffix", ["ttl", "rdf", "nt", "jsonld"])
def test_each_syntax(suffix):
    content = serialize(parse(TURTLE, RdfFormat.TURTLE), format=RdfFormat.from_extension(suffix))
    tree = read_taxonomy(f"t.{suffix.upper()}", content)
    path = tree.path("http://example.org/lenses")
    assert list(map(tree.label, path)) == ["Science", "Optics", "Lenses"]
    assert list(tree.concepts) == path
    assert list(tree.retired) == ["http://example.org/aether"]
    optics = tree.concepts["http://example.org/optics"]
    assert (optics.names, optics.notation, optics.note) == (["Optics", "Light"], "053", "Not eyes")


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "windows-1252"])
def test_xml_in_the_encoding_it_declares(encoding):
    turtle = TURTLE.replace(b"Lenses", "Linsen für Fernrohre".encode())
    xml = serialize(parse(turtle, RdfFormat.TURTLE), format=RdfFormat.RDF_XML).decode()
    tree = read_taxonomy("t.rdf", xml.replace("UTF-8", encoding).encode(encoding))
    assert tree.label("http://example.org/lenses") == "Linsen für Fernrohre"


def test_a_syntax_error_names_its_line():
    with pytest.raises(InputError, match=r"not valid Turtle.*line 11"):
        read_taxonomy("t.ttl", TURTLE + b":a :b .")


def test_no_other_file_is_read(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    xml = f"""<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]>
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
      xmlns="http://www.w3.org/2004/02/skos/core#">
    <Concept rdf:about="http://example.org/a"><prefLabel>&e;</prefLabel></Concept></rdf:RDF>"""
    with pytest.raises(InputError, match="not valid RDF/XML"):
        read_taxonomy("t.rdf", xml.encode())
