"""A generated taxonomy, written in each form, reads back equal."""

import csv
import io
import json
from dataclasses import replace
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse, serialize

from tagger.domain.taxonomy.concepts import Concept, Muted, Taxonomy
from tagger.formats.taxonomies.reading import read_taxonomy
from tagger.formats.taxonomies.writing import write_csv, write_skos
from tests.support.files.workbooks import workbook
from tests.support.strategies import taxonomies

few = settings(max_examples=20)


def tree_of(taxonomy):
    """With only first parents, and a name of its own for each concept."""
    concepts = taxonomy.concepts.values()
    # Lines that nearly all hold a separator are a table without a header, and are refused.
    assume(all(2 * sum(mark in c.label for c in concepts) <= len(concepts) for mark in ",;"))
    return distinct(Taxonomy(replace(c, parents=c.parents[:1]) for c in concepts))


def distinct(taxonomy):
    concepts = taxonomy.concepts.values()
    return Taxonomy(replace(c, label=f"{c.label.replace('>', 'g')}z {c.id}") for c in concepts)


def walks(taxonomy, above=()):
    """Every way from a root to a concept, as an outline lists them."""
    roots = [c.id for c in taxonomy.concepts.values() if not c.parents]
    for id_ in taxonomy.children[above[-1].id] if above else roots:
        yield (path := (*above, taxonomy.concepts[id_]))
        yield from walks(taxonomy, path)


def by_id(taxonomy):
    return {c.id: (c.label, set(c.parents)) for c in taxonomy.concepts.values()}


def by_name(taxonomy):
    return sorted(
        (c.label, sorted(map(taxonomy.label, c.parents))) for c in taxonomy.concepts.values()
    )


def read(content):
    return read_taxonomy(
        "file", content if isinstance(content, bytes) else content.encode("utf-8-sig")
    )


def saved(rows, kind):
    if kind == "xlsx":
        return workbook(Sheet=rows)
    width = max(map(len, rows))
    csv.writer(text := io.StringIO(), delimiter=kind).writerows(
        row + [""] * (width - len(row)) for row in rows
    )
    return text.getvalue()


kinds = st.sampled_from([",", ";", "\t", "xlsx"])


@few
@given(taxonomies(), kinds, st.sampled_from(["|", "; ", ","]))
def test_several_parents_in_one_cell(taxonomy, kind, mark):
    rows = [[c.id, mark.join(c.parents), c.label] for c in taxonomy.concepts.values()]
    assert by_id(read(saved([["ID", "Broader", "Term"], *rows], kind))) == by_id(taxonomy)


@few
@given(taxonomies().map(distinct), kinds, st.booleans())
def test_one_column_a_level(taxonomy, kind, staircase):
    rows = [
        [""] * (len(path) - 1) + [path[-1].label] if staircase else [c.label for c in path]
        for path in walks(taxonomy)
    ]
    header = [f"Level {number}" for number in range(1, 14)]
    assert by_name(read(saved([header, *rows], kind))) == by_name(taxonomy)


@few
@given(taxonomies(), kinds)
def test_a_staircase_of_codes(taxonomy, kind):
    rows = [[p[-1].label, *[""] * (len(p) - 1), p[-1].id] for p in walks(taxonomy)]
    header = ["Name (en)", *(f"Tier {number}" for number in range(1, 14))]
    assert by_id(read(saved([header, *rows], kind))) == by_id(taxonomy)


@few
@given(taxonomies(), kinds)
def test_levels_as_numbers(taxonomy, kind):
    rows = [[p[-1].id, str(len(p)), p[-1].label] for p in walks(taxonomy)]
    depths = [row[1] for row in rows]
    assume(depths != sorted(depths) or depths.count("1") < 3)  # else refused as sorted by level
    assert by_id(read(saved([["id", "depth", "label"], *rows], kind))) == by_id(taxonomy)


@few
@given(taxonomies().map(distinct), kinds, st.sampled_from([" > ", ">", "/", "::", "--", " | "]))
def test_paths(taxonomy, kind, mark):
    rows = [[p[-1].id, mark.join(c.label for c in p)] for p in walks(taxonomy)]
    assume(3 * sum(mark in path for _, path in rows) >= 2 * len(rows))
    assert by_id(read(saved([["id", "path"], *rows], kind))) == by_id(taxonomy)
    assert by_id(read(saved(rows, kind))) == by_id(taxonomy)


@few
@given(taxonomies().map(tree_of), st.sampled_from([" > ", "::", "\u2192"]))
def test_a_list_of_paths(taxonomy, mark):
    assume(len(taxonomy.levels()) > 1)
    text = "".join(mark.join(c.label for c in path) + "\n" for path in walks(taxonomy))
    assert by_name(read(text)) == by_name(taxonomy)


@few
@given(
    taxonomies().map(tree_of),
    st.sampled_from(["\t", " ", "  ", "   ", "    ", "\xa0\xa0"]),
    st.sampled_from(["", "- ", "• ", "1. "]),
)
def test_indented_text(taxonomy, step, bullet):
    assume(len(taxonomy.levels()) > 1)
    text = "".join(f"{step * (len(p) - 1)}{bullet}{p[-1].label}\r\n" for p in walks(taxonomy))
    assert by_name(read(text)) == by_name(taxonomy)


@few
@given(taxonomies())
def test_dspace(taxonomy):
    def node(id_, label, below):
        inner = "".join(node(each, taxonomy.label(each), taxonomy.children[each]) for each in below)
        inner = inner and f"<isComposedBy>{inner}</isComposedBy>"
        return f'<node id="{id_}" label={quoteattr(label)}>{inner}</node>'

    assert by_id(read(node("root", "Subjects", taxonomy.levels()[0]))) == by_id(taxonomy)


@few
@given(taxonomies())
def test_annif(taxonomy):
    flat = Taxonomy(Concept(f"http://x.org/{c.id}", c.label) for c in taxonomy.concepts.values())
    lines = (f"<{c.id}>\t{c.label}\n" for c in flat.concepts.values())
    assert by_id(read("".join(lines))) == by_id(flat)
    rows = [[c.id, "", c.label] for c in flat.concepts.values()]
    assert by_id(read(saved([["uri", "notation", "label_fi"], *rows], ","))) == by_id(flat)


@few
@given(taxonomies(), st.sampled_from(["ttl", "rdf", "nt", "jsonld"]), st.booleans(), st.booleans())
def test_skos(taxonomy, suffix, extended, downwards):
    lines = ["@prefix : <http://www.w3.org/2004/02/skos/core#> ."]
    lines.append("@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .")
    for each in taxonomy.concepts.values():
        name = json.dumps(each.label)
        label = f"xl:prefLabel [xl:literalForm {name}@de]" if extended else f":prefLabel {name}"
        lines.append(f"<{each.id}> a :Concept; {label} .")
        link = "<{1}> :narrower <{0}> ." if downwards else "<{0}> :broader <{1}> ."
        lines += [link.format(each.id, parent) for parent in each.parents]
    triples = parse("\n".join(lines), RdfFormat.TURTLE, base_iri="file:///")
    assert by_id(read(serialize(triples, format=RdfFormat.from_extension(suffix)))) == by_id(
        taxonomy
    )


AWKWARD = [
    "=1+1",
    "'=a",
    "-",
    "0",
    "a|b",
    "a;b",
    '["a"]',
    "e\u0301",
    "\u0301",
    "1-Jan",
    "# a",
    "id",
]
AWKWARD += ["NULL", "http://x.org/a", "http://x.org/../b c", "urn:tagger:concept:x:y", "a\x01", "A"]
texts = st.sampled_from(AWKWARD) | st.text("aA0 ,;|'\"\\<>=+@%#ü漢", min_size=1, max_size=6).map(
    lambda text: " ".join(text.split()) or "a"
)
languages = st.sampled_from(["", "en", "en-gb", "fr", "no", "id", "dk", "se", "zh-hant-tw", "en-x"])


@st.composite
def edited_taxonomies(draw):
    concepts = []
    for id_ in draw(st.lists(texts, min_size=1, max_size=5, unique=True)):
        live = [each.id for each in concepts if not each.retired]
        retired = bool(live) and draw(st.booleans())
        above = [each.id for each in concepts] + ["gone|lost"] if retired else live
        concept = Concept(
            id_,
            draw(texts),
            tuple(draw(st.lists(st.sampled_from(above), unique=True)) if above else ()),
            draw(st.dictionaries(languages, texts, max_size=2)),
            draw(
                st.dictionaries(
                    languages, st.lists(texts, min_size=1, max_size=3, unique=True), max_size=2
                )
            ),
            draw(st.dictionaries(languages, texts, max_size=2)),
            draw(st.just("") | texts),
            retired,
            muted=draw(st.sampled_from(Muted)),
            merged_into=draw(st.sampled_from(["", *live])) if retired else "",
        )
        concepts.append(concept)
    return Taxonomy(concepts)


@pytest.mark.parametrize("write", [write_csv, lambda tree: write_skos(tree, "ours", "en")])
@given(edited_taxonomies())
def test_an_export_reads_back_equal(write, taxonomy):
    again = read("".join(write(taxonomy)).encode())
    assert list(again.everything.values()) == list(taxonomy.everything.values())
    assert again.warnings == []


@few
@given(edited_taxonomies())
def test_no_exported_cell_is_a_formula(taxonomy):
    for row in csv.reader(io.StringIO("".join(write_csv(taxonomy)))):
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row)
