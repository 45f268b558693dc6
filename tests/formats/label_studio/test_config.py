from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.formats.label_studio import labelling_config
from tagger.formats.label_studio.reading import PathChecker
from tagger.formats.label_studio.tasks import annotation
from tagger.formats.label_studio.tree import choices
from tests.support.strategies import taxonomies


@given(taxonomies())
def test_every_exported_path_is_a_choice_in_the_config(taxonomy):
    tree = ElementTree.fromstring(labelling_config(taxonomy)).find("Taxonomy")
    (item,) = annotation(taxonomy, taxonomy.concepts, 1)["result"]
    assert len(item["value"]["taxonomy"]) == len(taxonomy.concepts)
    for path in item["value"]["taxonomy"]:
        choice = tree.find("/".join(f"Choice[@alias='{id_}']" for id_ in path))
        assert choice.get("value").startswith(taxonomy.label(path[-1]))
    for element in tree.iter():
        assert len({child.get("value") for child in element}) == len(element)


@given(taxonomies(), st.integers(0, 10))
def test_opening_every_branch_finds_every_concept_by_a_valid_path(taxonomy, most):
    def paths(items, above):
        for item in items:
            yield (path := [*above, item["alias"]])
            if item.get("isLeaf") is False:
                yield from paths(item.get("children") or choices(taxonomy, path[-1], most), path)

    found = list(paths(choices(taxonomy, None, most), []))
    assert found == list(paths(choices(taxonomy), []))
    assert {path[-1] for path in found} == set(taxonomy.concepts)
    result = [{"from_name": "subjects", "type": "taxonomy", "value": {"taxonomy": found}}]
    assert PathChecker(taxonomy, (), ()).labels(result) == taxonomy.most_specific(taxonomy.concepts)


def test_levels_past_the_limit_wait_to_be_asked_for():
    chain = Taxonomy([Concept("a", "A"), Concept("b", "B", ("a",)), Concept("c", "C", ("b",))])
    below = [{"value": "B", "alias": "b", "isLeaf": False}]
    assert choices(chain, most=2) == [
        {"value": "A", "alias": "a", "isLeaf": False, "children": below}
    ]


def test_many_parents_do_not_blow_the_config_up():
    ladder = [Concept(f"{s}{n}", s, (f"a{n - 1}", f"b{n - 1}")) for n in range(40) for s in "ab"]
    assert labelling_config(Taxonomy(ladder)).count("<Choice") == 80
