"""What a review or a new concept changes before any training."""

from dataclasses import replace

import pytest
import torch

from tagger.domain.documents import Text
from tagger.domain.reviews import Example, Side
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.training.runs import Method, Selection, ThresholdMode
from tagger.model.artefacts import Model
from tagger.model.context import ModelContext
from tagger.model.suggester import Suggester
from tagger.model.training import calibrate, train
from tests.support.samples import ENCODER, STARS

ESSAY = (
    f"{STARS} The observatory then compared its galaxy survey with older star catalogues, and "
    "found that the nebula had brightened since the last eclipse of the moon, as expected."
)
NEAR_COPY = Text("", f"Second printing. {ESSAY.replace('older', 'earlier')}")


def ticked(suggester, text, **options):
    return {tag.id for tag in suggester.suggest([text], **options)[0] if tag.selected}


def review(id_, text, *labels):
    return Example(id_, Text("", text), labels, Side.TRAIN)


@pytest.fixture(scope="module")
def models():
    return []


@pytest.fixture
def trained(context, new_run, models):
    """Every test gets the same model, which is trained once, with a quick stage of its own."""
    if not models:
        run, modes = new_run(Method.QUICK), [ThresholdMode.RARITY]
        (made,) = calibrate(
            context, train(context, run), run.split.tune, modes, Selection.THRESHOLD
        )
        models.append(made.model)
    return Suggester.open(context, models[0])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(["painting"], {"arts", "painting"}), (["science"], {"science"}), ([], set())],
)
def test_a_near_copy_gets_the_corrected_tags(context, trained, labels, expected):
    assert ticked(trained, NEAR_COPY) == {"science", "astronomy"}
    context.quick(ENCODER).remember([review("essay", ESSAY, *labels)])
    assert ticked(trained, NEAR_COPY) == expected
    assert ticked(trained, Text("", ESSAY), stored=True) == expected
    assert ticked(trained, NEAR_COPY, held_out=True) == {"science", "astronomy"}


def test_the_latest_correction_among_copies_counts(context, trained):
    remember = context.quick(ENCODER).remember
    remember([review("one", ESSAY, "painting"), review("two", f"{ESSAY} Reprinted.", "botany")])
    assert ticked(trained, NEAR_COPY) == {"science", "botany"}
    remember([review("one", ESSAY, "music")])
    assert ticked(trained, NEAR_COPY) == {"arts", "music"}


def test_a_new_concept_is_suggested_by_its_name(taxonomy, encoders, examples, trained):
    volcanoes = Concept("volcanoes", "Volcanoes", ("science",), since=2)
    grown = ModelContext(Taxonomy([*taxonomy.concepts.values(), volcanoes]), encoders, examples)
    suggester = Suggester.open(grown, trained.model)
    lava = Text("", "Volcanoes erupt when magma rises, and their lava and ash cover the slopes.")
    assert ticked(suggester, lava) == {"science", "volcanoes"}
    assert ticked(suggester, Text("", STARS)) == {"science", "astronomy"}


def test_a_scope_note_explains_a_name_that_says_nothing(encoders):
    notes = {"a": "Ships, ports and life at sea.", "b": "Stars, planets and telescopes."}
    concepts = [Concept(id_, "Collection", notes={"": note}) for id_, note in notes.items()]
    suggester = Suggester.open(ModelContext(Taxonomy(concepts), encoders), Model.starter(ENCODER))
    first, second = suggester.suggest([Text("", STARS)])[0]
    assert first.id == "b"
    assert first.confidence > 1.5 * second.confidence


def test_a_text_outside_the_taxonomy_gets_no_tag(trained):
    taxes = "The tribunal ruled that the invoice was exempt from income tax, and refunded the fee."
    assert ticked(trained, Text("", taxes)) == set()


def test_reviews_added_one_by_one_count_as_if_added_together(taxonomy, encoders, examples):
    texts, features = [Text("", STARS)], []
    for steps in ([examples], [[replace(examples[0], labels=())], *([e] for e in examples)]):
        quick = ModelContext(taxonomy, encoders).quick(ENCODER)
        for step in steps:
            quick.remember(step)
            found = quick.find(texts, quick.cached.encode(texts)).candidates
        features.append(found.features)
    assert torch.allclose(*features, atol=1e-4)


def test_a_title_in_a_series_is_no_copy_of_its_sibling(context, trained):
    series = "Proceedings of the annual meeting of the national society for the study of {}"
    titles = {name: Text("", series.format(name)) for name in ("astronomy", "music")}
    context.quick(ENCODER).remember([review("music", titles["music"].body, "music")])
    assert "astronomy" in ticked(trained, titles["astronomy"])


def test_the_same_text_counts_before_a_later_near_copy(context, trained):
    reviews = [review("same", ESSAY, "painting"), review("near", NEAR_COPY.body, "botany")]
    context.quick(ENCODER).remember(reviews)
    assert ticked(trained, Text("", ESSAY)) == {"arts", "painting"}


def test_a_review_whose_tag_is_gone_rejects_nothing(context, trained):
    context.quick(ENCODER).remember([review("essay", ESSAY, "retired-comets")])
    assert "science" in ticked(trained, NEAR_COPY)
