from dataclasses import replace

import torch
from hypothesis import given

from tagger.domain.documents import Text
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.model.artefacts import Model
from tagger.model.context import ModelContext
from tagger.model.encoder.cache import TensorCache
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.model.suggester import Suggester
from tests.support.samples import ENCODER, STARS
from tests.support.strategies import taxonomies


def test_names_alone_tag_a_document(taxonomy, encoders):
    stars, empty = Suggester.open(ModelContext(taxonomy, encoders), Model.starter(ENCODER)).suggest(
        [Text("", STARS), Text(" ", "")]
    )
    assert [tag.id for tag in stars if tag.selected] == ["science", "astronomy"]
    assert len(stars) == 10
    assert empty == []


def test_a_taxonomy_of_one_concept(encoders):
    alone = ModelContext(Taxonomy([Concept("a", "Astronomy")]), encoders)
    ((tag,),) = Suggester.open(alone, Model.starter(ENCODER)).suggest([Text("", STARS)])
    assert 0 < tag.confidence < 1


def test_a_held_out_document_learns_nothing_from_its_own_review(quick, examples):
    own, features = examples[0], []
    for labels in (("astronomy",), ("painting", "shelf-b")):
        copies = [
            replace(own, labels=labels),
            replace(own, id="copy", text=Text("", f"{own.text.body} Reprinted."), labels=labels),
        ]
        quick.remember([*examples[1:], *copies])
        encoded = quick.cached.encode([own.text])
        features += [
            quick.find([own.text], encoded, held_out=h).candidates.features for h in (True, False)
        ]
    assert torch.allclose(features[0], features[2])
    assert not torch.allclose(features[1], features[3])


def test_a_later_concept_is_unknown_to_a_review_not_rejected(examples):
    tree = Hierarchy(
        Taxonomy([Concept("astronomy", "A"), Concept("b", "B"), Concept("c", "C", since=2)])
    )
    gold, known = tree.gold_and_known(examples[:1], torch.tensor([[0, 1, 2]]))
    assert (gold.tolist(), known.tolist()) == ([[1, 0, 0]], [[1, 1, 0]])


@given(taxonomies())
def test_a_parent_takes_the_best_score_below_it(taxonomy):
    tree = Hierarchy(taxonomy)
    scores = torch.rand(1, tree.size, generator=torch.Generator().manual_seed(tree.size))
    for id_, lifted in zip(tree.index, tree.best_below(scores)[0], strict=True):
        below = [n for other, n in tree.index.items() if id_ in taxonomy.with_ancestors([other])]
        assert lifted == scores[0, below].max()


def test_the_cache_drops_its_oldest_entries(tmp_path):
    cache = TensorCache(tmp_path / "cache.db", max_bytes=4_000_000)
    for number in range(100):
        cache.put({str(number): torch.full([50_000], number)})
    kept = cache.get(list(map(str, range(100))))
    assert "0" not in kept
    assert 10 < len(kept) <= 40
    assert kept["99"].eq(99).all()
