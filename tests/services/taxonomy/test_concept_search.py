from tagger.domain.accounts import OPERATOR
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.taxonomy.edits import Retire
from tagger.services.taxonomy.concept_lists import search_concepts
from tagger.services.taxonomy.concepts import retired_concepts
from tagger.services.taxonomy.editing import edit_concept
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tests.support.concept_searches import FOUND, NAMES

EXPECTED = {query: [name] for query, name in FOUND.items()}


def test_the_api_finds_the_shared_cases():
    taxonomy = Taxonomy(Concept(str(number), name) for number, name in enumerate(NAMES))
    found = {query: [each.label for each in search_concepts(taxonomy, query, 9)] for query in FOUND}
    assert found == EXPECTED


def test_the_list_of_retired_concepts_finds_the_shared_cases(home):
    rows = ["id\tparent\tlabel", "kept\t\tKept", "0\t\tOld"]
    rows += [f"{number}\t0\t{name}" for number, name in enumerate(NAMES, 1)]
    import_taxonomy(home, OPERATOR, "names.tsv", "\n".join(rows).encode())
    edit_concept(home, OPERATOR, find_taxonomy(home), Retire("0", branch=True))
    entry = find_taxonomy(home)
    found = {
        query: [each.label for each in retired_concepts(home, entry, query)] for query in FOUND
    }
    assert found == EXPECTED
