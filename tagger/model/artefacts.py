"""A model, and its form on disk: a JSON manifest and safetensors files. Loading runs no code."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import torch as safetensors
from torch import Tensor

from tagger.domain.training import Method, ThresholdMode
from tagger.errors import TaggerError
from tagger.files import write_whole
from tagger.model.calibration import Calibration
from tagger.model.combiner import Combiner
from tagger.model.hptd import Shape
from tagger.model.thresholds import Thresholds

FORMAT = 1


@dataclass(frozen=True)
class HptdWeights:
    shape: Shape
    tensors: dict[str, Tensor]


@dataclass(frozen=True)
class Model:
    """With only an encoder, this is the starter model that serves before any training."""

    encoder: str
    encoder_digest: str = ""  # of the weights that it was trained on
    combiner: Combiner = field(default_factory=Combiner.default)
    hptd: HptdWeights | None = None
    calibration: Calibration = field(default_factory=Calibration)
    thresholds: Thresholds = field(default_factory=Thresholds)

    @property
    def method(self) -> Method:
        return Method.HPTD if self.hptd else Method.QUICK


def save_model(model: Model, folder: Path) -> str:
    """Returns the manifest's file name. Files are named by content, so models share weights."""
    manifest = {
        "format": FORMAT,
        "encoder": model.encoder,
        "encoder_digest": model.encoder_digest,
        "combiner": _write(folder, safetensors.save(model.combiner.state_dict()), ".safetensors"),
        "calibration": asdict(model.calibration),
        "thresholds": asdict(model.thresholds),
    }
    if model.hptd:
        weights = _write(folder, safetensors.save(model.hptd.tensors), ".safetensors")
        manifest["hptd"] = {"shape": asdict(model.hptd.shape), "weights": weights}
    return _write(folder, json.dumps(manifest).encode(), ".json")


def load_model(folder: Path, name: str) -> Model:
    manifest = json.loads(_read(folder, name))
    if manifest["format"] > FORMAT:
        raise TaggerError("This model was saved by a newer release. Upgrade Tagger.")
    hptd, thresholds = manifest.get("hptd"), manifest["thresholds"]
    return Model(
        manifest["encoder"],
        manifest["encoder_digest"],
        Combiner.from_weights(safetensors.load(_read(folder, manifest["combiner"]))),
        HptdWeights(Shape(**hptd["shape"]), safetensors.load(_read(folder, hptd["weights"])))
        if hptd
        else None,
        Calibration(**manifest["calibration"]),
        Thresholds(ThresholdMode(thresholds["mode"]), thresholds["general"], thresholds["special"]),
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _write(folder: Path, content: bytes, suffix: str) -> str:
    path = folder / (_digest(content) + suffix)
    write_whole(path, content)
    return path.name


def _read(folder: Path, name: str) -> bytes:
    path = folder / name
    if not path.is_file() or _digest(content := path.read_bytes()) != path.stem:
        raise TaggerError(
            f"The model file {path} is missing or damaged. Restore an earlier model on the "
            "admin page, or train a new one."
        )
    return content
