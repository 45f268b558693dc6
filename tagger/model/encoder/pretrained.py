"""Loads any encoder and its tokenizer with transformers, or says what is wrong with its files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from tagger.errors import EncoderError


@contextmanager
def failure_named(name: str) -> Iterator[None]:
    """Turns any failure within the block into an error that names the encoder."""
    try:
        yield
    except Exception as error:  # a bad folder fails in many ways, with no common base class
        cause = str(error).strip().partition("\n")[0][:200]
        raise EncoderError(
            f"The encoder {name} cannot be loaded ({cause}). It must be a transformers "
            "text encoder with config.json, its weights and its tokenizer's files."
        ) from error


def _transformers() -> Any:
    import transformers

    transformers.utils.logging.set_verbosity_error()
    transformers.utils.logging.disable_progress_bar()
    return transformers


def load_network(name: str, folder: Path, precision: torch.dtype) -> Any:
    with failure_named(name):
        network, loading = _transformers().AutoModel.from_pretrained(
            folder,
            dtype=precision,
            weights_only=True,
            trust_remote_code=False,
            use_kernels=False,  # or transformers may fetch compiled code from the hub
            output_loading_info=True,
        )
    if missing := sorted(key for key in loading["missing_keys"] if "pooler." not in key):
        raise EncoderError(
            f"The encoder {name} lacks {len(missing)} of its weights, such as {missing[0]}, "
            "which would be random. Use a complete checkpoint."
        )
    return network.eval().requires_grad_(False)


def load_tokenizer(name: str, folder: Path, vocabulary: int) -> Tokenizer:
    with failure_named(name):
        tokenizer = _transformers().AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        backend: Tokenizer = tokenizer.backend_tokenizer
    # Without its files, a tokenizer still loads, and reads every word as unknown.
    if (known := len(tokenizer)) < vocabulary / 2:
        raise EncoderError(
            f"The tokenizer of {name} knows {known:,} of the encoder's {vocabulary:,} tokens. "
            "Add its tokenizer's files."
        )
    return backend
