from dataclasses import replace

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from torch.nn.functional import gelu, layer_norm, linear

from tagger.domain.documents import Text
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.training.runs import Ablation, Method
from tagger.errors import EncoderError, TooLargeError
from tagger.model.context import ModelContext
from tagger.model.encoder.architectures import read_at_positions
from tagger.model.encoder.encoder import Encoder
from tagger.model.methods.published.class_tokens import ClassTokens
from tagger.model.methods.published.classifier import ClassifierShape
from tagger.model.runtime.devices import Device
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.model.training import train
from tests.support import checkpoints
from tests.support.samples import SHIPS, STARS

TEXTS = [Text("", STARS), Text("Ships", SHIPS * 90)]


def two_levels(roots, leaves):
    concepts = [Concept(f"r{n}", "Science") for n in range(roots)]
    concepts += (Concept(f"l{n}", f"comet {n}", (f"r{n % roots}",)) for n in range(leaves))
    return Taxonomy(concepts)


@pytest.fixture
def build(encoders):
    def build(folder, taxonomy, method=Method.HPTD_PAPER, **changes):
        torch.manual_seed(0)
        parents = {id_: list(concept.parents) for id_, concept in taxonomy.concepts.items()}
        shape = replace(ClassifierShape(method, parents, [], False, 4, 8, ()), **changes)
        network = ClassTokens(shape, Encoder(folder, encoders.device))
        network.initialise(Hierarchy(taxonomy), torch.full([len(parents)], 0.1))
        return network.eval().requires_grad_(False)

    return build


def test_seven_and_134_classes_make_651_tokens_within_512_positions(build, tiny):
    network = build(tiny["electra"], two_levels(7, 134))
    embedded, mask, positions, types = network.layout(network.read(TEXTS))
    assert embedded.shape[1] == 651
    assert positions.tolist() == [*range(505), *[505] * 7, *range(506, 510), *[510] * 134, 511]
    assert types.tolist() == [0] * 501 + [1] * 150
    assert mask[1].all() and mask[0, 501:].all() and not mask[0, 100:501].any()
    levels = [network.prompts[0], network.classes[:7], network.prompts[1], network.classes[7:]]
    assert embedded[0, 501:650].equal(torch.cat(levels))


def test_in_dpt_each_class_uses_up_a_position(build, tiny):
    network = build(tiny["xlm-roberta"], two_levels(7, 134), Method.DPT)
    assert network.text_room == 362
    assert network.layout(network.read(TEXTS))[2].tolist() == list(range(512))
    assert network(network.read(TEXTS)).isfinite().all()
    with pytest.raises(TooLargeError, match=r"512 positions - 2 x 4 prompts - 607 for .* = -104"):
        build(tiny["bert"], two_levels(7, 600), Method.DPT)


def permutes_with_its_tokens(network):
    inputs, order = network.read(TEXTS), torch.cat([torch.randperm(3), 3 + torch.randperm(9)])
    torch.nn.init.normal_(network.classes)
    scores = network(inputs)
    network.classes.copy_(network.classes[order])
    return torch.allclose(network(inputs), scores[:, order], atol=1e-4)


@pytest.mark.parametrize("family", checkpoints.FAMILIES)
def test_permuting_a_levels_class_tokens_only_permutes_their_scores(build, tiny, family):
    assert permutes_with_its_tokens(build(tiny[family], two_levels(3, 9)))
    assert not permutes_with_its_tokens(build(tiny[family], two_levels(3, 9), Method.DPT))


def test_deberta_as_published_shares_no_positions(build, tiny):
    network = build(tiny["deberta"], two_levels(3, 9), published=True)
    assert network.text_room == 501
    assert not permutes_with_its_tokens(network)


@pytest.mark.parametrize("family", checkpoints.FAMILIES)
def test_class_tokens_read_the_text_and_not_the_padding(build, tiny, family):
    network = build(tiny[family], two_levels(3, 9))
    short, long = network.read(TEXTS)
    together = network([short, long])
    assert torch.allclose(torch.cat([network([short]), network([long])]), together, atol=1e-4)
    assert not torch.allclose(together[0], together[1], atol=1e-3)


@pytest.mark.parametrize("family", checkpoints.FAMILIES)
def test_ordinary_positions_give_the_encoders_own_states(encoders, tiny, family):
    encoder = encoders.load(tiny[family]).encoder
    tokens, mask = encoder.pad(
        [[token for token in encoder.tokenize([SHIPS * 12])[0] if token > 4]]
    )
    embedded, slots = encoder.network.get_input_embeddings()(tokens), torch.arange(tokens.shape[1])
    states = read_at_positions(encoder, embedded, mask, slots, torch.zeros_like(slots))
    assert torch.allclose(states, encoder.network(tokens).last_hidden_state, atol=1e-4)


def test_electras_score_is_its_pretrained_chance_of_original(build, tiny):
    network = build(tiny["electra"], two_levels(2, 2))
    torch.nn.init.normal_(network.class_bias)
    inputs = network.read(TEXTS[:1])
    embedded, mask, positions, types = network.layout(inputs)
    replaced = transformers.ElectraForPreTraining.from_pretrained(
        tiny["electra"], use_kernels=False
    )(
        inputs_embeds=embedded,
        attention_mask=mask,
        position_ids=positions[None],
        token_type_ids=types[None],
    ).logits[:, [-9, -8, -3, -2]]
    expected = 1 - (replaced + network.class_bias).sigmoid()
    assert torch.allclose(network(inputs).sigmoid(), expected, atol=1e-5)


def test_debertas_head_and_embeddings_are_those_of_its_checkpoint(build, tiny):
    network, saved = (
        build(tiny["deberta"], two_levels(2, 2)),
        torch.load(f"{tiny['deberta']}/pytorch_model.bin"),
    )
    norm, dense, output = (
        [saved[f"mask_predictions.{part}.{kind}"] for kind in ("weight", "bias")]
        for part in ("LayerNorm", "dense", "classifier")
    )
    inputs = network.read(TEXTS[:1])
    states = read_at_positions(network.encoder, *network.layout(inputs))
    summed = layer_norm(states[:, [-9, -8, -3, -2]] + states[:, :1], [16], *norm, eps=1e-7)
    assert torch.allclose(
        network(inputs), -linear(gelu(linear(summed, *dense)), *output)[..., 0], atol=1e-5
    )
    name = saved["deberta.embeddings.word_embeddings.weight"][
        network.encoder.tokenize(["Science"])[0]
    ]
    assert torch.allclose(network.classes[0], name.mean(0))


@pytest.mark.parametrize("family", ["electra", "deberta"])
@pytest.mark.parametrize("method", [Method.HPTD, Method.HPTD_PAPER])
@pytest.mark.usefixtures("default_combiner")
def test_a_missing_head_is_an_error_unless_it_is_left_out(
    context, new_run, tmp_path, family, method
):
    headless = checkpoints.save(family, tmp_path / "headless", head=False)
    with pytest.raises(EncoderError, match="has no replaced-token head"):
        train(context, new_run(method, headless))
    run = new_run(method, headless, minutes=1e-9, without=(Ablation.PRETRAINED_HEAD,))
    assert train(context, run).method is method


def test_missing_encoder_weights_are_an_error(encoders, tmp_path):
    folder = checkpoints.save("bert", tmp_path / "holed")
    weights = load_file(f"{folder}/model.safetensors")
    del weights["embeddings.word_embeddings.weight"]
    save_file(weights, f"{folder}/model.safetensors")
    with pytest.raises(EncoderError, match=r"lacks 1 of its weights, such as embeddings.word"):
        encoders.load(folder)


def test_a_missing_tokenizer_is_an_error(encoders, tmp_path):
    folder = checkpoints.save("bert", tmp_path / "mute")
    (tmp_path / "mute" / "tokenizer.json").unlink()
    with pytest.raises(EncoderError, match="knows 5 of"):
        encoders.load(folder).encoder.tokenize(["Optics"])


def test_each_ablation_changes_only_its_own_part(context, new_run, tiny):
    def start(*without):
        run = new_run(Method.HPTD_PAPER, tiny["electra"], minutes=1e-9, rate=1e-30, without=without)
        return train(context, run).network.tensors

    whole = start()

    def changed(part):
        own = start(part)
        return {
            k
            for k, v in whole.items()
            if k not in own or v.shape != own[k].shape or not v.allclose(own[k])
        }

    assert changed(Ablation.GAT) == {"prompts"}
    assert changed(Ablation.CLASS_NAMES) == {"classes"}
    assert changed(Ablation.CLASS_BIAS) == {"class_bias"}
    assert changed(Ablation.PRETRAINED_HEAD) == {name for name in whole if name.startswith("head.")}
    assert start(Ablation.PROMPTS)["prompts"].numel() == 0


def test_what_cannot_fit_or_finish_is_refused_with_the_arithmetic(encoders, new_run, monkeypatch):
    context, run = ModelContext(two_levels(10, 20_000), encoders), new_run(Method.HPTD_PAPER)
    monkeypatch.setattr(Device, "memory_bytes", lambda _: 8 * 10**9)
    with pytest.raises(TooLargeError, match=r"20,520 x 20,520 attention. It can use 5.6 GB"):
        train(context, run)
    monkeypatch.setattr(Device, "memory_bytes", lambda _: 10**12)
    monkeypatch.setattr(Device, "nominal_flops", lambda _: 1e11)
    with pytest.raises(TooLargeError, match=r"x 500 documents that is [\d,]+ minutes"):
        train(context, run)
