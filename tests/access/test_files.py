"""Secrets in the home's files, markup in XML exports, and models that bring code along."""

import json
import os
from contextlib import nullcontext
from pathlib import Path
from xml.etree import ElementTree

import pytest
import torch

from tagger.domain.accounts import OPERATOR
from tagger.errors import EncoderError
from tagger.model.encoder import pretrained
from tagger.model.fitting.checkpoint import Checkpoint
from tagger.services.accounts import accounts
from tagger.services.home import Home
from tagger.services.label_studio import servers
from tagger.services.label_studio.trees import new_tree_url
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tagger.settings import Settings
from tests.support.exporting import export, new_home
from tests.support.records import add_rows
from tests.support.samples import TAXONOMY


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes.")
def test_links_are_stored_hashed_and_label_studios_token_for_the_owner(tmp_path, monkeypatch):
    monkeypatch.setattr(servers, "connected", nullcontext)
    (
        shared := tmp_path / "shared"
    ).mkdir()  # a folder that Tagger did not make, and others can list
    before = os.umask(0)
    try:
        home, own = Home(Settings(shared)), Home(Settings(tmp_path / "own"))
        import_taxonomy(home, OPERATOR, "subjects.tsv", TAXONOMY)
        key = new_tree_url(home, find_taxonomy(home), "").partition("key=")[2]
        setup = accounts.new_setup_token(home)
        servers.save_server(home, OPERATOR, "http://127.0.0.1:1", "studio-token")
    finally:
        os.umask(before)
    files = [path for path in shared.rglob("*") if path.is_file()]

    def holding(secret):
        return [path for path in files if secret.encode() in path.read_bytes()]

    assert (holding(key), holding(setup)) == ([], [])
    (saved,) = holding("studio-token")
    private = [saved, own.folder, *holding("Astronomy")]
    assert len(private) > 2
    assert [path for path in private if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("name", ["marcxml", "label-studio-config"])
def test_markup_stays_text_in_xml(tmp_path, name):
    markup = 'A "/><injected/><!-- ]]> &amp;'
    home = new_home(tmp_path / "home", f"id\tparent\tlabel\nx\t\t{markup}\n".encode())
    add_rows(home, [{"id": markup, "title": markup, "text": markup, "labels": ["x"]}])
    elements = list(ElementTree.fromstring(export(home, name)[0]).iter())
    assert not any("injected" in each.tag for each in elements)
    assert any(markup in text for e in elements for text in (e.text or "", *e.attrib.values()))


class Touching:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_pickle_runs_from_a_checkpoint_or_an_encoder(tmp_path):
    weights, ran = tmp_path / "pytorch_model.bin", tmp_path / "ran"
    torch.save({"run": "run", "state": Touching(ran)}, weights)
    sizes = {"hidden_size": 4, "num_attention_heads": 1, "num_hidden_layers": 1}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"} | sizes))
    assert Checkpoint(weights, "run").load() is None
    with pytest.raises(EncoderError):
        pretrained.load_network("pickled", tmp_path, torch.float32)
    assert not ran.exists()
    torch.load(weights, weights_only=False)
    assert ran.exists()


def test_no_code_runs_from_an_encoders_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt="": "y")  # transformers would ask
    ran = tmp_path / "ran"
    (tmp_path / "own.py").write_text(f"open({str(ran)!r}, 'w').close()\n")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    tokenizer = {"auto_map": {"AutoTokenizer": ["own.Tokenizer", None]}}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(tokenizer))
    with pytest.raises(EncoderError):
        pretrained.load_network("own", tmp_path, torch.float32)
    with pytest.raises(EncoderError):
        pretrained.load_tokenizer("own", tmp_path, 100)
    assert not ran.exists()
