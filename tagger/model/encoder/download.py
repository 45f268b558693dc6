"""Finds an encoder's files: in a folder, in the hub's cache, or by downloading them."""

import hashlib
import io
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants, snapshot_download
from tqdm import tqdm
from xxhash import xxh3_128

from tagger.domain.progress import Progress
from tagger.errors import CancelledError, EncoderError

# httpcore2 2.19 cannot connect at all if a timeout is over 24 days, as one that means "never" is.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)

# None of the other runtimes' copies of the weights.
DESCRIPTION = [
    "config.json",
    "tokenizer*.json",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
]
SENTENCEPIECE = ["spm.model", "sentencepiece.bpe.model"]  # needed only without tokenizer.json
# In order of preference. Some checkpoints, such as DeBERTaV3's, exist only in torch's format.
WEIGHTS = (
    ["model*.safetensors"],
    ["pytorch_model.bin", "pytorch_model-*.bin"],
)


def weight_files(folder: Path) -> list[Path]:
    found = (
        sorted(path for each in patterns for path in folder.glob(each)) for patterns in WEIGHTS
    )
    return next(filter(None, found), [])


def weights_digest(folder: Path) -> str:
    """Hashes an encoder's weights, which gives the same for every copy, wherever it lies."""
    digest = xxh3_128()
    for path in weight_files(folder):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _snapshot(name: str, **options: Any) -> Path | None:
    for weights in WEIGHTS:
        files = [*DESCRIPTION, *weights, f"{weights[0]}.index.json"]
        folder = Path(str(snapshot_download(name, allow_patterns=files, **options)))
        if weight_files(folder):
            if not (folder / "tokenizer.json").exists():
                snapshot_download(name, allow_patterns=SENTENCEPIECE, **options)
            return folder
    return None


def locate_encoder(name: str, progress: Progress) -> Path:
    """Finds an encoder's folder, and downloads the files only if they are not there already."""
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise EncoderError(
            f"The encoder folder {name} does not exist. Put it back, or set TAGGER_ENCODER to "
            "a copy of it, or train with another encoder."
        )
    with suppress(OSError, ValueError):
        if cached := _snapshot(name, local_files_only=True):
            return cached

    class ByteProgress(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def display(self, msg: str | None = None, pos: int | None = None) -> bool:
            if self.unit == "B" and self.total and self.n:
                progress("Downloading the encoder", self.n, self.total)
            return True

    progress("Downloading the encoder", 0, 0)
    try:
        folder = _snapshot(name, tqdm_class=ByteProgress)
    except CancelledError:
        raise
    except Exception as error:  # the hub client's errors share no base class
        cause = str(error).strip().partition("\n")[0][:200]
        raise EncoderError(
            f"The encoder {name} could not be downloaded from huggingface.co ({cause}). Check "
            "its name and this machine's connection. To work offline, copy the encoder's folder "
            "here from another machine and set TAGGER_ENCODER to that folder."
        ) from error
    if folder is None:
        raise EncoderError(f"The encoder {name} has no weights for PyTorch. Choose another.")
    return folder
