"""A model, and its form on disk: a JSON manifest and safetensors files. Loading runs no code."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import torch as safetensors
from torch import Tensor

from tagger.domain.training.runs import Effort, Method, Selection, ThresholdMode
from tagger.errors import EncoderError
from tagger.model.decision.calibration import Calibration
from tagger.model.decision.thresholds import Thresholds
from tagger.model.encoder.encoder import Encoder
from tagger.model.manifests import FORMAT, read_file, read_manifest, write_file, write_manifest
from tagger.model.quick.combiner import Combiner


@dataclass(frozen=True)
class EncoderIdentity:
    """An encoder's name, and a digest of the weights that it had in training."""

    name: str
    digest: str = ""

    @classmethod
    def of(cls, encoder: Encoder) -> EncoderIdentity:
        return cls(encoder.name, encoder.digest)

    def check(self, encoder: Encoder) -> None:
        """Refuses an encoder whose weights are not those of the training."""
        if self.digest != encoder.digest:
            raise EncoderError(
                f"The encoder {self.name} has other weights than when this model was trained. "
                "Put those back, or train a new model."
            )


@dataclass(frozen=True)
class Weights:
    shape: dict[str, Any]  # what the method needs to rebuild the network
    tensors: dict[str, Tensor]


@dataclass(frozen=True)
class Model:
    """All that a training yields: weights, calibration, thresholds and the encoders' names."""

    method: Method
    encoder: EncoderIdentity  # nameless for HAN
    # The quick stage's. A method without one keeps it for the next.
    sentence_encoder: EncoderIdentity
    combiner: Combiner | None = None
    network: Weights | None = None
    published: bool = False
    effort: Effort | None = None
    calibration: Calibration = field(default_factory=Calibration)
    thresholds: Thresholds = field(default_factory=Thresholds)

    @property
    def quick_stage(self) -> tuple[str, bool]:
        """The name of the quick stage's encoder, and whether it skips the layers."""
        return self.sentence_encoder.name, self.method is Method.FAST

    @classmethod
    def starter(cls, encoder: str) -> Model:
        """Makes the model that serves before any training."""
        return cls(
            Method.QUICK, EncoderIdentity(encoder), EncoderIdentity(encoder), Combiner.starter()
        )


def save_model(model: Model, folder: Path) -> str:
    """Writes a model into the folder, and returns its manifest's file name.

    Files are named by content, so models share weights.
    """

    def write(tensors: dict[str, Tensor]) -> str:
        return write_file(folder, safetensors.save(tensors), ".safetensors")

    network = model.network
    manifest = {
        "format": FORMAT,
        "method": model.method,
        "encoder": asdict(model.encoder),
        "sentence_encoder": asdict(model.sentence_encoder),
        "combiner": model.combiner and write(model.combiner.state_dict()),
        "network": network and {"shape": network.shape, "weights": write(network.tensors)},
        "published": model.published,
        "effort": model.effort and asdict(model.effort),
        "calibration": asdict(model.calibration),
        "thresholds": asdict(model.thresholds),
    }
    return write_manifest(folder, manifest)


def load_model(folder: Path, name: str) -> Model:
    manifest = read_manifest(folder, name)
    if manifest["format"] == 1:
        manifest = _from_format_1(manifest)

    def read(file: str) -> dict[str, Tensor]:
        return safetensors.load(read_file(folder, file))

    network, thresholds = manifest["network"], manifest["thresholds"]
    rule = {
        "mode": ThresholdMode(thresholds["mode"]),
        "selection": Selection(thresholds["selection"]),
    }
    return Model(
        Method(manifest["method"]),
        EncoderIdentity(**manifest["encoder"]),
        EncoderIdentity(**manifest["sentence_encoder"]),
        manifest["combiner"] and Combiner.from_weights(read(manifest["combiner"])),
        network and Weights(network["shape"], _renamed(read(network["weights"]), manifest)),
        manifest["published"],
        manifest["effort"] and Effort(**manifest["effort"]),
        Calibration(**manifest["calibration"]),
        Thresholds(**thresholds | rule),
    )


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    encoder = {"name": old["encoder"], "digest": old["encoder_digest"]}
    hptd, calibration = old.get("hptd"), old["calibration"]
    return old | {
        "method": Method.HPTD if hptd else Method.QUICK,
        "encoder": encoder,
        "sentence_encoder": encoder,
        "network": hptd and hptd | {"shape": hptd["shape"] | {"prompts": 4}},
        "published": False,
        "effort": None,
        "calibration": {
            "base_weight": calibration["quick_weight"],
            "correction_weight": calibration["hptd_weight"],
            "bias": calibration["bias"],
        },
        "thresholds": old["thresholds"] | {"selection": Selection.THRESHOLD},
    }


def _renamed(tensors: dict[str, Tensor], manifest: dict[str, Any]) -> dict[str, Tensor]:
    """Gives the tensors of a model in format 1 the names that the network expects."""
    if manifest["format"] == 1:
        for old, new in [("hidden.0", "head.dense"), ("output", "head.output")]:
            for kind in ("weight", "bias"):
                tensors[f"{new}.{kind}"] = tensors.pop(f"{old}.{kind}")
    return tensors
