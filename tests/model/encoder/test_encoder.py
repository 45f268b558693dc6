import shutil
from dataclasses import replace

import pytest
import torch

from tagger.errors import EncoderError, TaggerError
from tagger.model.encoder.encoder import Encoder
from tagger.model.encoder.int8 import layers
from tagger.model.runtime.devices import choose_device
from tests.support.samples import ENCODER, SHIPS, STARS

CPU = replace(choose_device("cpu"), precision=torch.float32)
TEXTS = [STARS, SHIPS, "Optics", ""]


def encoded(encoder, layers=(0, 2)):
    return encoder.encode(encoder.tokenize(TEXTS), layers)


def assert_alike(found, wanted, least):
    for one, other in zip(found, wanted, strict=True):
        assert one.embedding @ other.embedding > least
        assert torch.cosine_similarity(one.states.float(), other.states.float(), 2).mean() > least


@pytest.mark.parametrize(("bits", "least"), [(7, 0.96), (8, 0.98)])
def test_integers_give_what_transformers_gives(tmp_path, bits, least):
    if bits > CPU.integer_bits:
        pytest.skip("This processor's sums would overflow.")
    encoder = Encoder(ENCODER, replace(CPU, integer_bits=bits), cache=tmp_path)
    assert_alike(encoded(encoder), encoded(Encoder(ENCODER, CPU)), least)
    assert "network" not in vars(encoder)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_each_family_counts_its_positions_as_transformers_does(tiny, tmp_path, family):
    encoder = Encoder(tiny[family], CPU, cache=tmp_path)
    assert encoder.bert
    assert_alike(encoded(encoder), encoded(Encoder(tiny[family], CPU)), 0.99)


def test_a_passage_is_encoded_alike_in_any_company(tmp_path):
    encoder = Encoder(ENCODER, CPU, cache=tmp_path)
    passages = [tokens[:8] for tokens in encoder.tokenize([STARS, SHIPS])]
    assert encoder.encode(passages)[1].embedding.equal(encoder.encode(passages[1:])[0].embedding)


def test_an_encoder_that_rounding_harms_stays_exact(tiny, tmp_path, monkeypatch):
    coarse, exact = replace(CPU, integer_bits=2), encoded(Encoder(tiny["bert"], CPU))
    assert_alike(encoded(Encoder(tiny["bert"], coarse, cache=tmp_path)), exact, 0.9999)
    monkeypatch.setattr(layers, "LEAST_FIDELITY", -1)  # the verdict is kept
    assert_alike(encoded(Encoder(tiny["bert"], coarse, cache=tmp_path)), exact, 0.9999)


def test_a_damaged_graph_is_named_with_its_remedy(tiny, tmp_path):
    encoded(Encoder(tiny["bert"], CPU, cache=tmp_path))
    (graph,) = tmp_path.glob("*.onnx")
    graph.write_bytes(b"damaged")
    with pytest.raises(TaggerError, match="delete that folder"):
        encoded(Encoder(tiny["bert"], CPU, cache=tmp_path))


def test_a_damaged_tokenizer_is_named(tiny, tmp_path):
    folder = shutil.copytree(tiny["bert"], tmp_path / "encoder")
    (folder / "tokenizer.json").write_text("{")
    with pytest.raises(EncoderError, match="cannot be loaded"):
        encoded(Encoder(str(folder), CPU, cache=tmp_path))
