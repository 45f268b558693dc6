"""Tiny random encoders, saved with the file and key names of the pretrained ones."""

import io
import json

import sentencepiece
import torch
import transformers

from tests.support.samples import ENCODER, SHIPS, STARS, TAXONOMY, records

TEXT = [STARS, SHIPS, TAXONOMY.decode(), *(record["text"] for record in records(60))]
SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}
# Large enough that a token's position and neighbours show in its score.
SIZES |= {"initializer_range": 0.3}
FAMILIES = ("bert", "deberta", "distilbert", "electra", "xlm-roberta")


def save(family, folder, head=True):
    torch.manual_seed(0)
    folder.mkdir(parents=True)
    if family == "deberta":
        return _save_deberta(folder, head)
    tokenizer = transformers.BertTokenizer().train_new_from_iterator(TEXT, 500, show_progress=False)
    tokenizer.save_pretrained(folder)
    sizes = SIZES | {"vocab_size": len(tokenizer)}
    if family == "electra":
        kind = transformers.ElectraForPreTraining if head else transformers.ElectraModel
        network = kind(transformers.ElectraConfig(embedding_size=8, **sizes))
    elif family == "xlm-roberta":
        config = transformers.XLMRobertaConfig(
            max_position_embeddings=514, type_vocab_size=1, **sizes
        )
        network = transformers.XLMRobertaForMaskedLM(config)
    elif family == "distilbert":
        network = transformers.DistilBertModel(
            transformers.DistilBertConfig(hidden_dim=32, **sizes)
        )
    else:
        network = transformers.BertModel(transformers.BertConfig(**sizes))
    network.save_pretrained(folder)
    return str(folder)


def save_shallow(folder):
    """The real encoder's embeddings and first layer, with a sliver of its feed-forward network."""
    network = transformers.AutoModel.from_pretrained(ENCODER, num_hidden_layers=1)
    (layer,), width = network.encoder.layer, 64
    wider, narrower = layer.intermediate.dense, layer.output.dense
    wider.weight.data, wider.bias.data = wider.weight[:width], wider.bias[:width]
    narrower.weight.data = narrower.weight[:, :width].contiguous()
    network.config.intermediate_size = width
    network.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(ENCODER).save_pretrained(folder)


def _save_deberta(folder, head):
    """Like deberta-v3-base: weights in torch's format, and only a SentencePiece vocabulary."""
    vocabulary = io.BytesIO()
    markers = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3, "pad_piece": "[PAD]"}
    markers |= {"bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXT),
        model_writer=vocabulary,
        vocab_size=120,
        minloglevel=2,
        **markers,
    )
    (folder / "spm.model").write_bytes(vocabulary.getvalue())
    (folder / "tokenizer_config.json").write_text(json.dumps({"vocab_type": "spm"}))
    config = transformers.DebertaV2Config(
        vocab_size=128,
        relative_attention=True,
        position_buckets=256,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type="p2c|c2p",
        position_biased_input=False,
        **SIZES,
    )
    config.save_pretrained(folder)
    weights = {
        f"deberta.{k}": v for k, v in transformers.DebertaV2Model(config).state_dict().items()
    }
    weights["deberta.embeddings.word_embeddings._weight"] = torch.zeros(128, 16)
    for part, shape in {"dense": (16, 16), "LayerNorm": (16,), "classifier": (1, 16)}.items():
        weights[f"mask_predictions.{part}.weight"] = torch.randn(shape) / 4
        weights[f"mask_predictions.{part}.bias"] = torch.randn(shape[0]) / 4
    if not head:
        del weights["mask_predictions.LayerNorm.bias"]
    torch.save(weights, folder / "pytorch_model.bin")
    return str(folder)
