"""The vocabulary of training, shared by the model and by those who only ask for it."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Protocol, runtime_checkable

from tagger.domain.jobs import JobKind
from tagger.errors import InapplicableError, InputError

PROMPTS_PER_LEVEL = 4
CONCATENATED_TOKENS = 8
MAX_ENCODER_NAME = 1000
CURVE_POINTS = 200


class Method(StrEnum):
    HPTD = "hptd"
    QUICK = "quick"
    FAST = "fast"
    HPTD_PAPER = "hptd-paper"
    DPT = "dpt"
    HAN = "han"
    LINEAR_CLS = "linear-cls"
    LINEAR_MEAN = "linear-mean"
    LINEAR_CONCAT = "linear-concat"
    MULTI_LEVEL = "multi-level"
    GRU_CLS = "gru-cls"

    @property
    def uses_quick_stage(self) -> bool:
        """Whether the method starts from the quick stage.

        The others are the published methods, which score every concept by themselves.
        """
        return self in (Method.HPTD, Method.QUICK, Method.FAST)

    @property
    def fine_tunes(self) -> bool:
        return self not in (Method.QUICK, Method.FAST)

    @property
    def ablations(self) -> list[Ablation]:
        if self is Method.DPT:
            return [each for each in Ablation if each is not Ablation.SHARED_POSITIONS]
        return list(Ablation) if self in (Method.HPTD, Method.HPTD_PAPER) else []


class Ablation(StrEnum):
    """A part of HPTD that can be left out."""

    GAT = "gat"
    PROMPTS = "prompts"
    CLASS_NAMES = "class-names"  # class tokens then start at random
    SHARED_POSITIONS = "shared-positions"
    PRETRAINED_HEAD = "pretrained-head"
    CLASS_BIAS = "class-bias"


class ThresholdMode(StrEnum):
    RARITY = "rarity"
    FIXED = "fixed"
    SINGLE = "single"
    LEVEL = "level"
    CLASS = "class"


class Selection(StrEnum):
    """Which suggestions are ticked."""

    THRESHOLD = "threshold"
    BEST = "best"
    THRESHOLD_OR_BEST = "threshold-or-best"


@dataclass(frozen=True)
class TrainingRequest:
    """The settings that a training or a calibration is asked for with.

    An encoder, mode or selection of None keeps the live model's.
    """

    kind: JobKind
    method: Method = Method.HPTD
    encoder: str | None = None
    minutes: float = 10
    mode: ThresholdMode | None = None
    force: bool = False
    selection: Selection | None = None
    seed: int = 0
    without: tuple[Ablation, ...] = ()
    published: bool = False  # the paper's optimiser and thresholds, and no frozen layer
    rate: float | None = None
    prompts: int = PROMPTS_PER_LEVEL
    concat_tokens: int = CONCATENATED_TOKENS

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> TrainingRequest:
        choices = {
            "kind": JobKind(saved["kind"]),
            "method": Method(saved["method"]),
            "mode": saved["mode"] and ThresholdMode(saved["mode"]),
            "selection": saved["selection"] and Selection(saved["selection"]),
            "without": tuple(map(Ablation, saved["without"])),
        }
        return cls(**{**saved, **choices})

    @property
    def prompts_per_level(self) -> int:
        return 0 if Ablation.PROMPTS in self.without else self.prompts

    def applied(self) -> TrainingRequest:
        """Makes a copy without the settings that mean nothing for its method."""
        method = self.method
        concatenates = method in (Method.LINEAR_CONCAT, Method.MULTI_LEVEL)
        return replace(
            self,
            without=tuple(part for part in self.without if part in method.ablations),
            published=self.published and not method.uses_quick_stage,
            rate=self.rate if method.fine_tunes else None,
            prompts=self.prompts if method.ablations else PROMPTS_PER_LEVEL,
            concat_tokens=self.concat_tokens if concatenates else CONCATENATED_TOKENS,
        )

    def check(self) -> None:
        """Refuses a setting that is invalid or would change nothing.

        One that changes nothing might otherwise pass for measured.
        """
        if not self.minutes > 0:
            raise InputError("The time budget must be above 0 minutes.")
        if len(self.encoder or "") > MAX_ENCODER_NAME:
            raise InputError(f"An encoder's name has at most {MAX_ENCODER_NAME:,} characters.")
        applied = self.applied()
        for name, value in vars(self).items():
            if value != getattr(applied, name):
                part = "".join(f" {each}" for each in self.without if each not in applied.without)
                option = name.replace("_", "-") + part * (name == "without")
                raise InapplicableError(f"--{option} does not apply to the method {self.method}.")


@dataclass(frozen=True)
class Effort:
    """What fine-tuning spent."""

    seconds: float
    epochs: float
    layers: int  # of the encoder, that were trained
    ended_by: str  # "time", "epochs" or "patience"

    def __str__(self) -> str:
        end = {"time": "time ran out", "epochs": "the last epoch", "patience": "it stopped gaining"}
        layers = f"; {self.layers} of the encoder's layers" if self.layers else ""
        return (
            f"{self.epochs:.1f} epochs in {self.seconds:.0f} s, until {end[self.ended_by]}{layers}"
        )


@dataclass
class Curve:
    """How fine-tuning went. A point is a pair: the epochs done, and a value."""

    losses: list[list[float]] = field(default_factory=list)  # each the mean of `stride` steps
    merits: list[list[float]] = field(default_factory=list)  # on held-out reviews; higher is better
    stride: int = 1
    pending: list[float] = field(default_factory=list)  # the steps since the last point

    def add_loss(self, epochs: float, loss: float) -> None:
        """Records one step's loss.

        However long the run, the points stay few: when there are too many, pairs are merged.
        """
        self.pending.append(loss)
        if len(self.pending) == self.stride:
            self.losses.append([epochs, sum(self.pending) / self.stride])
            self.pending = []
        if len(self.losses) == CURVE_POINTS:
            pairs = zip(self.losses[::2], self.losses[1::2], strict=True)
            self.losses = [[later[0], (first[1] + later[1]) / 2] for first, later in pairs]
            self.stride *= 2


@runtime_checkable
class CurveFollower(Protocol):
    """A progress report that also wants to know when fine-tuning runs, and how it goes."""

    def fine_tuning(self, curve: Curve) -> AbstractContextManager[None]:
        """Gives a context that lasts as long as the fine-tuning, during which the curve grows."""


@dataclass(frozen=True)
class Scores:
    """F1 in percent, with ancestors added to both sides."""

    micro: float
    macro: float


@dataclass(frozen=True)
class Verdict:
    """Whether to promote a new model, judged against the live one on the same held-out reviews."""

    documents: int
    new: Scores | None
    current: Scores | None
    promote: bool
    reason: str
