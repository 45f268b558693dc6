import io
import zipfile

import pytest
from pyoxigraph import RdfFormat, parse, serialize

from tagger.errors import InputError
from tagger.formats.taxonomies.reading import read_taxonomy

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
    with pytest.raises(InputError, match="entity e names another file"):
        read_taxonomy("t.rdf", xml.encode())


RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="&skos;">
    <Concept rdf:about="http://example.org/a"><prefLabel>&e9;</prefLabel></Concept></rdf:RDF>"""


def with_entities(copies):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * copies}">' for n in range(9))
    namespace = "<!ENTITY skos 'http://www.w3.org/2004/02/skos/core#'>"
    return f'<!DOCTYPE rdf:RDF [{namespace}<!ENTITY e0 "Art">{entities}]>{RDF}'.encode()


def test_entities_are_expanded_but_no_bomb():
    assert read_taxonomy("t", with_entities(1)).label("http://example.org/a") == "Art"
    with pytest.raises(InputError, match="entities expand"):
        read_taxonomy("t", with_entities(10))


def test_a_remote_context_is_not_fetched():
    with pytest.raises(InputError, match="never fetched"):
        read_taxonomy("t", b'{"@context": "context.json", "@id": "a"}')


@pytest.mark.parametrize(
    ("mark", "retired"),
    [
        ('<http://art.uniroma2.it/ontologies/vocbench#hasStatus> "Deprecated"', True),
        ('<http://art.uniroma2.it/ontologies/vocbench#hasStatus> "Proposed deprecated"', False),
        ("<http://www.w3.org/ns/adms#status> <http://purl.org/adms/status/Withdrawn>", True),
        (":status <http://example.org/concept-status/DEPRECATED>", True),
        (":status <http://example.org/concept-status/CURRENT>", False),
        ("a <http://www.loc.gov/mads/rdf/v1#DeprecatedAuthority>", True),
        (':retired "2017-07-04T12:00:00+00:00"', True),
        ("<http://www.w3.org/2002/07/owl#deprecated> false", False),
    ],
)
def test_ways_to_mark_deprecation(mark, retired):
    tree = read_taxonomy("t", TURTLE + f":lenses {mark} .".encode())
    assert tree.everything["http://example.org/lenses"].retired is retired


def test_a_note_that_is_a_resource():
    note = (
        b':lenses skos:definition [ <http://www.w3.org/1999/02/22-rdf-syntax-ns#value> "Glass" ].'
    )
    assert read_taxonomy("t", TURTLE + note).concepts["http://example.org/lenses"].note == "Glass"


def test_a_second_preferred_label_is_a_synonym_unless_the_uri_is_used_again():
    tree = read_taxonomy("t", TURTLE + b':science skos:prefLabel "Sport"@en .')
    assert tree.concepts["http://example.org/science"].synonyms == {"en": ["Sport"]}
    with pytest.raises(InputError, match=r"example.org/science is described twice"):
        read_taxonomy("t", TURTLE + b':science a skos:Concept; skos:prefLabel "Sport"@en .')


def test_the_files_of_a_zip_make_one_vocabulary():
    french = '<http://example.org/lenses> <http://www.w3.org/2004/02/skos/core#prefLabel> "L"@fr .'
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("main.ttl", TURTLE)
        archive.writestr("fr.nt", french)
    lenses = read_taxonomy("t.zip", packed.getvalue()).concepts["http://example.org/lenses"]
    assert lenses.labels == {"": "Lenses", "fr": "L"}


def test_a_bare_lang_attribute_and_a_label_with_markup():
    xml = b"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://www.w3.org/2004/02/skos/core#">
        <Concept rdf:about="1"><prefLabel lang="en">Algebra</prefLabel></Concept>
        <Concept rdf:about="2"><prefLabel rdf:parseType="Literal"><i>p</i> &amp; q</prefLabel>
        </Concept></rdf:RDF>"""
    first, second = read_taxonomy("t.xml", xml).concepts.values()
    assert (first.labels, second.label) == ({"en": "Algebra"}, "p & q")


def test_a_preferred_label_of_the_vocabularys_own():
    tree = read_taxonomy("t.ttl", TURTLE + b':facet a skos:Concept ; :prefLabel "Techniques" .')
    assert tree.label("http://example.org/facet") == "Techniques"


def test_a_hierarchy_that_is_only_transitive():
    links = b":optics skos:broader :science . :lenses skos:broader :science ."
    turtle = TURTLE.replace(b"; skos:narrower :optics", b"") + links
    tree = read_taxonomy("t.ttl", turtle.replace(b"skos:broader", b"skos:broaderTransitive"))
    assert tree.concepts["http://example.org/lenses"].parents == ("http://example.org/optics",)
