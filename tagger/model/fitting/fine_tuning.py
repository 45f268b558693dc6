"""The one training loop. It keeps to a time budget, stops early, and resumes from a checkpoint."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial

import torch
from torch import Tensor, nn

from tagger.domain.progress import Progress
from tagger.domain.training.runs import Curve, CurveFollower, Effort
from tagger.errors import TaggerError
from tagger.model.fitting.checkpoint import Checkpoint
from tagger.model.runtime.devices import Device

WARM_UP = 0.05
CHECKPOINT_SECONDS = 20
WORK_PER_SAVING = 30  # a large network is saved less often
OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adamw": partial(torch.optim.AdamW, fused=True),
    "adam": partial(torch.optim.Adam, fused=True),
    "sgd": partial(torch.optim.SGD, momentum=0.9),
}


@dataclass(frozen=True)
class Recipe:
    """The learning rates, batch size and other settings that a network is trained with."""

    encoder_rate: float
    head_rate: float  # for all weights that are not the encoder's
    batch: int
    epochs: int
    patience: int = 5
    optimiser: str = "adamw"
    decay: bool = True
    at_once: int | None = None  # a batch that memory cannot hold is read in parts of this size

    def at_rate(self, rate: float | None) -> Recipe:
        """Sets the encoder's rate, or without one the head's. The two keep their ratio."""
        factor = rate / (self.encoder_rate or self.head_rate) if rate else 1
        return replace(
            self, encoder_rate=factor * self.encoder_rate, head_rate=factor * self.head_rate
        )


@dataclass(frozen=True)
class TrainingTask:
    """What a method gives the training loop: a network, its loss and its merit."""

    name: str
    network: nn.Module
    encoder_weights: Sequence[nn.Parameter]
    layers: int
    lengths: Tensor  # of the training documents, as the network reads them
    loss: Callable[[Tensor], Tensor]  # the mean for some of them, by number
    merit: Callable[[], float]  # on held-out reviews; higher is better
    seconds_spent: float = 0  # of the budget, on preparing


@dataclass
class _State:
    seconds: float
    steps: int = 0
    batches: list[Tensor] = field(default_factory=list)  # what is left of the epoch
    best_merit: float = -math.inf
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    epochs_without_gain: int = 0
    judging_seconds: float = 0
    ended_by: str = ""


def trained_weights(network: nn.Module) -> dict[str, Tensor]:
    """Copies the trained weights to the CPU. Frozen ones are the encoder's, and need no saving."""
    return {
        name: weight.detach().to("cpu", copy=True)
        for name, weight in network.named_parameters()
        if weight.requires_grad
    }


class FineTuning:
    def __init__(self, task: TrainingTask, recipe: Recipe, device: Device, minutes: float) -> None:
        self._task, self._recipe, self._budget = task, recipe, 60 * minutes
        self._device, self._at_once = device, recipe.at_once or recipe.batch
        of_encoder = set(task.encoder_weights)
        weights = [each for each in task.network.parameters() if each.requires_grad]
        groups = [
            {"params": [each for each in weights if (each in of_encoder) == wanted], "peak": rate}
            for wanted, rate in [(True, recipe.encoder_rate), (False, recipe.head_rate)]
        ]
        self._optimiser, self._scaler = OPTIMISERS[recipe.optimiser](groups), device.loss_scaler()
        self._steps_per_epoch = math.ceil(len(task.lengths) / recipe.batch)
        self._state = _State(task.seconds_spent)
        self._curve = Curve()

    def run(self, checkpoint: Checkpoint | None, progress: Progress) -> Effort:
        """Trains the network, leaves it with its best epoch's weights, and says what that took."""
        stage = f"Fine-tuning {self._task.name}"
        if checkpoint and self._resume(checkpoint):
            stage += ", resumed"
        follower = progress if isinstance(progress, CurveFollower) else None
        with follower.fine_tuning(self._curve) if follower else nullcontext():
            self._loop(stage, checkpoint, progress)
        state = self._state
        self._task.network.eval().load_state_dict(state.best_weights, strict=False)
        epochs = state.steps / self._steps_per_epoch
        return Effort(round(state.seconds, 1), round(epochs, 2), self._task.layers, state.ended_by)

    def _loop(self, stage: str, checkpoint: Checkpoint | None, progress: Progress) -> None:
        state = self._state
        started, next_save = time.monotonic() - state.seconds, state.seconds + CHECKPOINT_SECONDS
        while not state.ended_by:
            # The rate falls with steps or with time, whichever runs out first, so a short
            # budget still ends on a settled model.
            by_steps = (state.steps + 1) / (self._recipe.epochs * self._steps_per_epoch)
            by_time = (state.seconds + state.judging_seconds) / self._budget
            spent = min(1.0, max(by_steps, by_time))
            progress(stage, spent, 1)
            self._step(spent)
            if spent == 1:
                state.ended_by = "epochs" if by_steps >= 1 else "time"
            if state.ended_by or not state.batches:
                self._judge()
            state.seconds = time.monotonic() - started
            if checkpoint and (state.ended_by or state.seconds >= next_save):
                self._save(checkpoint)
                saving = time.monotonic() - started - state.seconds
                next_save = state.seconds + max(CHECKPOINT_SECONDS, WORK_PER_SAVING * saving)

    def _step(self, spent: float) -> None:
        state, recipe = self._state, self._recipe
        state.batches = state.batches or _shuffled_batches(self._task.lengths, recipe.batch)
        rows = state.batches.pop(0)
        scale = min(spent / WARM_UP, (1 - spent) / (1 - WARM_UP)) if recipe.decay else 1
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak"] * scale
        self._task.network.train()
        while (loss := self._gradients(rows)) is None:
            self._at_once = (min(self._at_once, len(rows)) + 1) // 2
        self._scaler.step(self._optimiser)
        self._scaler.update()
        state.steps += 1
        self._curve.add_loss(state.steps / self._steps_per_epoch, loss)

    def _gradients(self, rows: Tensor) -> float | None:
        """Computes a batch's gradients and returns its loss.

        It returns None if memory ran out and smaller parts may fit.
        """
        self._optimiser.zero_grad()
        total = 0.0
        try:
            for part in rows.split(self._at_once):
                loss = self._task.loss(part) * (len(part) / len(rows))
                if not loss.isfinite():
                    raise TaggerError("Training diverged. Try a lower --rate, or another encoder.")
                total += loss.item()
                # The scaler must live on the device, or it would not wait for the gradients.
                self._scaler.scale(loss.to(self._device.where)).backward()
        except torch.OutOfMemoryError:
            if self._at_once == 1:
                raise
            return None
        return total

    def _judge(self) -> None:
        """Measures the merit, keeps the best weights, and ends a run that has stopped gaining."""
        state, network, began = self._state, self._task.network.eval(), time.monotonic()
        # A run that ends within its first epoch has nothing to choose between.
        unrivalled = state.ended_by and not state.best_weights
        with torch.no_grad():
            merit = 0.0 if unrivalled else self._task.merit()
        if not unrivalled and math.isfinite(merit):
            self._curve.merits.append([state.steps / self._steps_per_epoch, merit])
        state.epochs_without_gain += 1
        if merit > state.best_merit or not state.best_weights:
            state.best_merit, state.best_weights = merit, trained_weights(network)
            state.epochs_without_gain = 0
        if state.epochs_without_gain >= self._recipe.patience:
            state.ended_by = state.ended_by or "patience"
        state.judging_seconds = time.monotonic() - began

    def _save(self, checkpoint: Checkpoint) -> None:
        saved = {
            "loop": vars(self._state),
            "curve": vars(self._curve),
            "weights": trained_weights(self._task.network),
            "optimiser": self._optimiser.state_dict(),
            "scaler": self._scaler.state_dict(),
            "chance": torch.get_rng_state(),
        }
        checkpoint.save(saved)

    def _resume(self, checkpoint: Checkpoint) -> bool:
        if saved := checkpoint.load():
            self._state = _State(**saved["loop"])
            self._curve = Curve(**saved.get("curve", {}))  # earlier releases kept none
            self._task.network.load_state_dict(saved["weights"], strict=False)
            self._optimiser.load_state_dict(saved["optimiser"])
            self._scaler.load_state_dict(saved["scaler"])
            torch.set_rng_state(saved["chance"])
        return bool(saved)


def _shuffled_batches(lengths: Tensor, size: int) -> list[Tensor]:
    """Draws random batches of similar length, which saves most of the padding."""
    batches = (lengths * torch.empty(len(lengths)).uniform_(0.8, 1.2)).argsort().split(size)
    return [batches[number] for number in torch.randperm(len(batches))]
