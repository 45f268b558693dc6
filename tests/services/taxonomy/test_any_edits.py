from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagger.domain.accounts import OPERATOR
from tagger.domain.taxonomy.concepts import Muted
from tagger.domain.taxonomy.edits import Add, Describe, Merge, Move, Reinstate, Retire
from tagger.errors import InputError
from tagger.services.review import reviews
from tagger.services.taxonomy.removal import delete_taxonomy
from tagger.services.taxonomy.taxonomies import import_taxonomy
from tagger.storage.taxonomy import taxonomies as stored
from tests.support.editing import edit, filed, labels, subjects, tree
from tests.support.strategies import labels as names
from tests.support.strategies import taxonomies

DOCUMENTS = ("a", "b", "c")


@st.composite
def files(draw):
    """The same few ids in ever other hierarchies."""
    concepts = draw(taxonomies()).concepts
    ids = dict(zip(concepts, draw(st.permutations(list(concepts))), strict=True)) | {"": ""}
    rows = (
        f"{ids[c.id]}\t{ids[p]}\t{ids[c.id]}" for c in concepts.values() for p in c.parents or [""]
    )
    return "\n".join(["id\tparent\tlabel", *rows]).encode()


def edits(taxonomy, new_id):
    live, flag = st.sampled_from(list(taxonomy.concepts)), st.booleans()
    retired = st.sampled_from(list(taxonomy.retired or taxonomy.concepts))
    return st.one_of(
        st.builds(Merge, live | retired, live),
        st.builds(Move, live, st.lists(live, max_size=2)),
        st.builds(Retire, live, flag, flag),
        st.builds(Reinstate, retired, flag),
        st.builds(Add, names, st.none() | live, id=st.just(new_id)),
        st.builds(Describe, live, names, muted=st.sampled_from(Muted)),
    )


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_edits_and_releases_leave_a_hierarchy_and_every_review(home, add_records, data):
    add_records([{"id": id_, "text": f"The text {id_}."} for id_ in DOCUMENTS])
    delete_taxonomy(home, OPERATOR, subjects(home), "subjects")
    import_taxonomy(home, OPERATOR, "t.tsv", content := data.draw(files()), "subjects")
    chosen = {}
    for id_ in DOCUMENTS:
        tags = data.draw(st.lists(st.sampled_from(list(tree(home).concepts)), min_size=1))
        reviews.save_review(home, OPERATOR, subjects(home), id_, tags)
        chosen[id_] = labels(home, id_)

    steps = data.draw(
        st.lists(st.sampled_from(["edit"] * 4 + ["release"]), min_size=6, max_size=12)
    )
    for number, step in enumerate(steps):
        with suppress(InputError):
            if step == "release":
                import_taxonomy(home, OPERATOR, "t.tsv", offered := data.draw(files()), "subjects")
                content = offered
            else:
                edit(home, data.draw(edits(tree(home), f"new-{number}")))
        with home.database.read() as connection:
            taxonomy = stored.load(connection, subjects(home).pk)  # which refuses a cycle
        assert taxonomy.concepts and taxonomy.warnings == []
        assert list(taxonomy.everything.values()) == list(tree(home).everything.values())
        for concept in taxonomy.everything.values():
            if concept.merged_into:
                assert concept.retired and not taxonomy.everything[concept.merged_into].merged_into
        for id_, tags in chosen.items():
            expected = tuple(sorted(taxonomy.after_merges(tags)))
            assert labels(home, id_) == filed(home, id_) == expected
            assert all(label in taxonomy for label in expected)
    again = import_taxonomy(home, OPERATOR, "t.tsv", content, "subjects", dry_run=True)
    assert again.changes == []
