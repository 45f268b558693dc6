import pytest

from tagger.domain.documents import Text
from tagger.model.artefacts import Model
from tagger.model.context import Encoders, ModelContext
from tagger.model.suggester import Suggester
from tagger.model.text.tokens import Wording
from tagger.settings import DEFAULT_ENCODER, Settings
from tests.support.samples import records

FRENCH = Text("", "Le boulanger met la farine, le beurre et la levure dans le pain, en 1990.")
GERMAN = Text("", "Der Hafen hat einen Leuchtturm, und jeder Seemann kennt seinen Anker.")


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    return Encoders(Settings(tmp_path_factory.mktemp("home")))


@pytest.fixture
def translator(context):
    return context.quick(DEFAULT_ENCODER).translator


def test_a_foreign_text_gets_the_words_of_the_reviews(translator):
    words = translator.translate(Wording.of(FRENCH), keep=False).body
    assert {"butter", "flour", "1990"} <= set(words)
    assert not {"le", "beurre"} & set(words)


def test_a_text_in_the_language_of_the_reviews_stays(translator):
    wording = Wording.of(Text("", records(1, seed=5)[0]["text"] + " Zeppelins too."))
    assert translator.translate(wording, keep=False) is wording


def test_without_reviews_nothing_is_translated(taxonomy, encoders):
    translator = ModelContext(taxonomy, encoders).quick(DEFAULT_ENCODER).translator
    assert translator.translate(wording := Wording.of(FRENCH), keep=False) is wording


def test_reviews_teach_in_languages_that_were_never_reviewed(context):
    suggested = Suggester.open(context, Model.starter(DEFAULT_ENCODER)).suggest([FRENCH, GERMAN])
    assert [{tag.id for tag in tags if tag.selected} for tags in suggested] == [
        {"local", "shelf-b"},
        {"local", "shelf-a"},
    ]


def test_chinese_keeps_its_characters(translator):
    wording = Wording.of(Text("", "天文学家用望远镜观察彗星"))
    assert translator.translate(wording, keep=False) == wording
