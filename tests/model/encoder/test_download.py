import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub.utils import filter_repo_objects

from tagger.domain.progress import silent
from tagger.model.encoder import download
from tests.support.servers import environment

FETCH = """
import huggingface_hub, tagger.model.encoder.download
huggingface_hub.hf_hub_download("some/encoder", "config.json")
"""


@pytest.mark.parametrize(
    ("needed", "others"),
    [
        ("config.json pytorch_model.bin spm.model", "tf_model.h5 pytorch_model.generator.bin"),
        (
            "config.json model.safetensors tokenizer.json",
            "pytorch_model.bin sentencepiece.bpe.model",
        ),
    ],
)
def test_only_the_needed_files_are_fetched(tmp_path, monkeypatch, needed, others):
    """Asking for one more would also make an offline machine's cached copy count as incomplete."""

    def hub(name, allow_patterns, **options):
        for file in filter_repo_objects(
            f"{needed} {others}".split(), allow_patterns=allow_patterns
        ):
            (tmp_path / file).touch()
        return tmp_path

    monkeypatch.setattr(download, "snapshot_download", hub)
    folder = download.locate_encoder("some/encoder", silent)
    assert sorted(path.name for path in folder.iterdir()) == needed.split()


def test_a_timeout_that_means_never_still_reaches_the_hub(tmp_path):
    asked = []

    class EmptyHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        variables = environment(
            HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
            HF_HOME=str(tmp_path),
            HF_HUB_OFFLINE="0",
            HF_HUB_ETAG_TIMEOUT=str(10**9),
        )
        subprocess.run([sys.executable, "-c", FETCH], env=variables, capture_output=True)
        hub.shutdown()
    assert "/some/encoder/resolve/main/config.json" in asked
