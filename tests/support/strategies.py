from hypothesis import strategies as st

from tagger.domain.taxonomy.concepts import Concept, Taxonomy

labels = st.text("abcÄßж漢 \"',;&<>$", min_size=1, max_size=12).map(
    lambda s: " ".join(f"x{s}".split())
)


@st.composite
def taxonomies(draw):
    concepts = []
    for number in range(draw(st.integers(1, 12))):
        earlier = st.sampled_from([c.id for c in concepts]) if concepts else st.nothing()
        parents = draw(st.lists(earlier, unique=True, max_size=min(2, number)))
        concepts.append(Concept(f"0{number}", draw(labels), tuple(parents)))
    return Taxonomy(concepts)
