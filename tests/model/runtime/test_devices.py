import os

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import InputError, TaggerError
from tagger.model.runtime.devices import choose_device, unused_gpu_advice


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


@given(st.lists(st.integers(1, 600), max_size=40), st.integers(600, 4000))
def test_batches_shrink_until_they_fit_in_memory(lengths, room):
    def work(numbers):
        if len(numbers) * max(lengths[number] for number in numbers) > room:
            raise torch.OutOfMemoryError
        return [-number for number in numbers]

    assert choose_device("cpu").by_length(work, lengths) == [-n for n in range(len(lengths))]


def test_onednns_lack_of_memory_is_named_and_its_other_failures_are_not():
    named = choose_device("cpu").out_of_memory_named
    with pytest.raises(TaggerError, match="ran out of memory"), named():
        raise RuntimeError("could not create a primitive")
    with pytest.raises(RuntimeError), named():
        raise RuntimeError("could not create a primitive descriptor for the reorder primitive.")


def test_one_item_that_does_not_fit_is_named():
    def work(numbers):
        raise torch.OutOfMemoryError

    device = choose_device("cpu")
    with pytest.raises(TaggerError, match="ran out of memory"), device.out_of_memory_named():
        device.by_length(work, [5, 9, 2])


@pytest.mark.parametrize(
    ("features", "precision", "bits"),
    [
        ("sse2 avx2", torch.float32, 7),
        ("sse2 avx2 avx_vnni", torch.float32, 8),
        ("sse2 avx512_vnni avx512_bf16", torch.bfloat16, 8),
        ("neon", torch.float32, 8),
    ],
)
def test_the_processor_decides_the_precision(monkeypatch, features, precision, bits):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features.split(), 1))
    device = choose_device("cpu")
    assert (device.precision, device.integer_bits) == (precision, bits)
