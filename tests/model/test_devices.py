import os

import pytest
import torch

from tagger.errors import InputError
from tagger.model.devices import choose_device, unused_gpu_advice


def test_an_unknown_device_is_refused():
    with pytest.raises(InputError, match="cpu"):
        choose_device("tpu")


@pytest.mark.skipif(os.name == "nt" or choose_device().where.type != "cpu", reason="fakes a GPU")
@pytest.mark.parametrize(("cuda", "remedy"), [(None, "CUDA build"), ("13.0", "supports CUDA 13.0")])
def test_a_gpu_that_torch_cannot_use_gets_advice(tmp_path, monkeypatch, cuda, remedy):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert unused_gpu_advice() == ""
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho Test Card\n")
    tool.chmod(0o755)
    assert "Test Card" in unused_gpu_advice()
    assert remedy in unused_gpu_advice()
