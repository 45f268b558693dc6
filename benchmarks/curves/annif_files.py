"""A corpus in Annif's formats."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from benchmarks.curves.corpus import Corpus, full_text
from tagger.domain.documents import Record

BASE = "http://example.org/concept/"
SKOS = "http://www.w3.org/2004/02/skos/core#"
TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")


def uri_of(id_: str) -> str:
    return BASE + quote(id_, safe="")


def id_of(uri: str) -> str:
    return unquote(uri.removeprefix(BASE))


def document_line(record: Record, labels: Iterable[str]) -> str:
    """As TSV, which Annif reads much faster than JSON Lines."""
    text, subjects = " ".join(full_text(record).split()), " ".join(map(uri_of, sorted(labels)))
    return f"{text}\t{subjects}\n"


def vocabulary(corpus: Corpus) -> bytes:
    return serialize(_triples(corpus), format=RdfFormat.TURTLE) or b""


def _triples(corpus: Corpus) -> Iterator[Triple]:
    """MLLM reads one language, so names in the records' other languages become its synonyms."""
    main, languages = corpus.main_language, corpus.languages
    for concept in corpus.taxonomy.concepts.values():
        node, preferred = NamedNode(uri_of(concept.id)), concept.labels.get(main, concept.label)
        names = {name for language, name in concept.labels.items() if language in languages}
        names.update(*(concept.synonyms.get(language, ()) for language in {"", *languages}))
        yield Triple(node, TYPE, NamedNode(f"{SKOS}Concept"))
        yield Triple(node, NamedNode(f"{SKOS}prefLabel"), Literal(preferred, language=main))
        for name in sorted(names - {preferred}):
            yield Triple(node, NamedNode(f"{SKOS}altLabel"), Literal(name, language=main))
        for parent in (NamedNode(uri_of(id_)) for id_ in concept.parents):
            yield Triple(node, NamedNode(f"{SKOS}broader"), parent)
            yield Triple(parent, NamedNode(f"{SKOS}narrower"), node)
