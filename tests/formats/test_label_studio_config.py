from xml.etree import ElementTree

from hypothesis import given

from tagger.domain.documents import Record, Text
from tagger.domain.taxonomy import Concept, Taxonomy
from tagger.formats.label_studio import labelling_config, task
from tests.strategies import taxonomies


@given(taxonomies())
def test_every_exported_path_is_a_choice_in_the_config(taxonomy):
    tree = ElementTree.fromstring(labelling_config(taxonomy)).find("Taxonomy")
    made = task(taxonomy, Record("d", Text("", "x"), "", tuple(taxonomy.concepts)), (), None)
    (item,) = made["annotations"][0]["result"]
    assert len(item["value"]["taxonomy"]) == len(taxonomy.concepts)
    for path in item["value"]["taxonomy"]:
        choice = tree.find("/".join(f"Choice[@alias='{id_}']" for id_ in path))
        assert choice.get("value").startswith(taxonomy.label(path[-1]))
    for element in tree.iter():
        assert len({child.get("value") for child in element}) == len(element)


def test_many_parents_do_not_blow_the_config_up():
    ladder = [Concept(f"{s}{n}", s, (f"a{n - 1}", f"b{n - 1}")) for n in range(40) for s in "ab"]
    assert labelling_config(Taxonomy(ladder)).count("<Choice") == 80
