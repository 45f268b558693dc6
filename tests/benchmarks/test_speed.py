"""The parts of the speed benchmark that could be wrong without anyone noticing."""

from pathlib import Path

import click
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoModel

from benchmarks.curves.corpus import Corpus
from benchmarks.speed.gpu import difference
from benchmarks.speed.unseen import Unseen
from benchmarks.speed.yardsticks.operations import encoder_operations, lengths_read
from benchmarks.speed.yardsticks.published import PublishedHptd
from tagger.domain.documents import Record, Text
from tagger.domain.tagging.suggestions import Suggestion
from tagger.formats.taxonomies.reading import read_taxonomy
from tests.support import samples


@pytest.fixture(scope="module")
def network(tiny_encoder):
    """The counter does not see into fused attention."""
    return AutoModel.from_pretrained(
        tiny_encoder, attn_implementation="eager", add_pooling_layer=False
    )


def test_the_peer_reads_512_positions_and_every_class(tiny_encoder):
    peer, shapes = PublishedHptd(tiny_encoder, classes=141).eval(), []
    peer.encoder.encoder.layer[-1].register_forward_hook(lambda _, x, __: shapes.append(x[0].shape))
    logits = peer(peer.texts(2))
    assert shapes == [(2, 512 + 141, 16)]
    assert (logits.shape, logits.dtype) == ((2, 141), torch.float32)
    assert not torch.allclose(*logits), "The classes must attend to the text."


@settings(max_examples=5)
@given(st.lists(st.integers(1, 128), min_size=1, max_size=3))
@example([128, 3])
def test_operations_are_those_that_torch_counts(tiny_encoder, network, lengths):
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        for length in lengths:
            network(input_ids=torch.ones(1, length, dtype=torch.long))
    counted = encoder_operations(PublishedHptd(tiny_encoder, classes=1).encoder, lengths)
    assert counted == counter.get_total_flops()


def test_only_the_tokens_that_tagger_reads_count(tiny_encoder):
    texts = [Text("", "a a a"), Text("a", "the the"), Text("", "a " * 1000)]
    assert lengths_read(tiny_encoder, texts) == [5, 3, 5, 128, 128, 128]


def test_unseen_texts_repeat_neither_a_review_nor_each_other():
    def records(*texts):
        return [Record(text, Text("", text)) for text in texts]

    taxonomy = read_taxonomy("subjects.tsv", samples.TAXONOMY)
    tests = {"test": records("Moss", "FERNS", "moss", "")}
    unseen = Unseen(Corpus(Path("notes"), taxonomy, records("Ferns", "Moss", "Tides"), tests), 1)
    assert unseen.texts(2) == ["Moss", "Tides"]
    with pytest.raises(click.ClickException, match="notes has too few texts"):
        unseen.texts(1)


@pytest.mark.parametrize(
    ("on_gpu", "tolerable"),
    [
        ({"arts": 0.88, "music": 0.53}, True),
        ({"arts": 0.8, "music": 0.4}, False),
        ({"arts": 0.9}, False),
        ({"arts": float("nan"), "music": 0.5}, False),
    ],
)
def test_the_gpu_check_fails_on_other_scores(on_gpu, tolerable):
    def tags(confidences):
        return [[Suggestion(id_, "", value, False) for id_, value in confidences.items()]]

    on_cpu = {"arts": 0.9, "music": 0.5, "botany": 0.06}
    assert difference(tags(on_cpu), tags(on_gpu)).tolerable is tolerable
