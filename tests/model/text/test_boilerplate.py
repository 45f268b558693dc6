"""Long documents and evidence, on a model-written paper."""

import random

from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.documents import PAGE_BREAK, Text
from tagger.domain.tagging.suggestions import NameMatch
from tagger.model.artefacts import Model
from tagger.model.context import ModelContext
from tagger.model.encoder.passages import LATER_PASSAGES, OPENING_PASSAGES, choose_passages
from tagger.model.suggester import Suggester
from tagger.model.text.boilerplate import MOST_PASSAGES, prose, subject_matter
from tests.support.samples import ENCODER, SHIPS, STARS, WORDS


def page_about(concept, seed):
    chance, words = random.Random(seed), WORDS[concept].split()
    sentence = "We then looked at the {} and found that the {} was close to the {} in every case."
    return "\n".join(sentence.format(*chance.sample(words, 3)) for _ in range(20))


def paper(*pages):
    rights = "© The Music Press. All rights reserved. Music and painting are our trade."
    contents = "\n".join(f"{n}.{n} Music and painting {'. ' * 12}{7 * n}" for n in range(1, 40))
    references = "\n".join(
        f"[{n}] Author, A., & Other, B. (19{n}). Music and opera. J. Music, {n}(2), 1-{n}."
        for n in range(10, 99)
    )
    parts = [rights, contents, *pages, references]
    headed = (f"Downloaded from the Music Library, page {n}\n{p}" for n, p in enumerate(parts))
    return Text("", PAGE_BREAK.join(headed))


PAPER = paper(*(page_about("botany", seed) for seed in range(6)))


def test_only_the_prose_of_a_long_text_is_read():
    assert "music" not in subject_matter(PAPER).lower()
    assert {passage.page for passage in prose(PAPER)} == set(range(3, 9))


def test_a_short_record_and_a_long_listing_are_read_whole():
    line = "Bells, 3; Horns, 9 (1990)."
    for body in (f"{line} © 1990", f"{line}\n" * 400, f"{line}{PAGE_BREAK}" * 400):
        assert subject_matter(Text("", body)).split() == body.split()


@given(st.text("ab .\n\f語。", max_size=900), st.integers(1, 30))
def test_every_passage_is_a_short_quote_from_its_page(piece, repeats):
    pages = (body := piece * repeats).split(PAGE_BREAK)
    for passage in prose(Text("", body)):
        assert 0 < len(passage.text) <= 320
        assert passage.text in pages[(passage.page or 1) - 1]


def test_front_and_back_matter_do_not_decide_the_tags(taxonomy, encoders):
    (tags,) = Suggester.open(ModelContext(taxonomy, encoders), Model.starter(ENCODER)).suggest(
        [PAPER]
    )
    assert {tag.id for tag in tags if tag.selected} == {"science", "botany"}


def test_the_encoder_reaches_the_end_of_a_book_at_a_bounded_cost(encoders):
    book = paper(*(page_about("botany" if n < 200 else "astronomy", n) for n in range(300)))
    encoder = encoders.load(ENCODER).encoder
    passages = choose_passages(encoder, book).body
    assert len(passages) == OPENING_PASSAGES + LATER_PASSAGES
    assert set(passages[-1]) & {*encoder.tokenize(["telescope galaxy planet orbit comet"])[0]}


def test_a_huge_text_is_sampled_up_to_its_end():
    passages = prose(Text("", PAGE_BREAK.join(page_about("botany", n) for n in range(1200))))
    assert len(passages) < 1.1 * MOST_PASSAGES
    assert passages[-1].page > 1150


def test_evidence_gives_the_page_the_names_and_similar_reviews(context, examples):
    pages = [page_about("botany", seed) for seed in range(6)]
    pages[4] = f"{STARS} Astronomy needs patience, and astronomy needs dark skies."
    suggester = Suggester.open(context, Model.starter(ENCODER))
    found = {tag.id: tag.evidence for tag in suggester.suggest([paper(*pages)])[0]}
    assert (found["astronomy"].page, found["astronomy"].passage) == (7, pages[4])
    assert found["astronomy"].names == [NameMatch("Astronomy", 2)]
    assert found["botany"].page != 7
    assert found["music"].names == []
    botany = {each.id: each.text.body for each in examples if each.labels == ("botany",)}
    similar = found["botany"].similar
    assert len(similar) == 3
    assert all(botany[each.id].startswith(each.title) for each in similar)
    assert similar[0].similarity >= similar[2].similarity > 0


def test_reviews_point_to_the_passage_when_the_name_says_nothing(context):
    text = Text("", PAGE_BREAK.join([STARS, SHIPS]))
    (tags,) = Suggester.open(context, Model.starter(ENCODER)).suggest([text])
    assert {tag.id: tag.evidence.passage for tag in tags}["shelf-a"] == SHIPS
