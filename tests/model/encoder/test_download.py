import pytest
from huggingface_hub.utils import filter_repo_objects

from tagger.domain.progress import silent
from tagger.model.encoder import download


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
