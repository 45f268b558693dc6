"""The options that the training commands share, and their wait for a turn to train."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Any

import click

from tagger.cli.terminal import say
from tagger.domain.jobs import TRAINING_QUEUE
from tagger.domain.training.runs import CONCATENATED_TOKENS, PROMPTS_PER_LEVEL, Selection

if TYPE_CHECKING:
    from tagger.services.home import Home

SEED = click.IntRange(0, 2**32 - 1)


class EnumChoice(click.Choice[StrEnum]):
    """An option's type for an enum's members, which are typed as their values, in any case."""

    def __init__(self, choices: type[StrEnum]) -> None:
        super().__init__(choices, case_sensitive=False)

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).casefold()


class Positive(click.ParamType[float]):
    """An option's type for a finite number above 0."""

    name = "number"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number: float = click.FLOAT.convert(value, param, ctx)
        if not 0 < number < math.inf:
            self.fail("give a number above 0.", param, ctx)
        return number


selection_option = click.option(
    "--selection", type=EnumChoice(Selection), help="Which suggestions are ticked."
)
_SETTINGS = [
    click.option(
        "--minutes", type=Positive(), default=10, show_default=True, help="Bounds fine-tuning."
    ),
    click.option("--published", is_flag=True, help="Use the paper's optimiser and thresholds."),
    click.option("--rate", type=Positive(), help="The encoder's learning rate, or HAN's."),
    click.option(
        "--prompts",
        type=click.IntRange(1, 16),
        default=PROMPTS_PER_LEVEL,
        show_default=True,
        help="HPTD's prompts for each level.",
    ),
    click.option(
        "--concat-tokens",
        type=click.IntRange(0, 510),
        default=CONCATENATED_TOKENS,
        show_default=True,
        help="The token states that linear-concat and multi-level keep apart.",
    ),
    selection_option,
]


def training_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Adds options that are named after the fields of a `TrainingRequest`."""
    for option in reversed(_SETTINGS):
        command = option(command)
    return command


@contextmanager
def turn_to_train(home: Home) -> Iterator[None]:
    """Holds the turn to train. If another run has it, says so and waits."""
    from tagger.services.jobs.running import queue_lock

    with queue_lock(home, TRAINING_QUEUE, wait=False) as is_free:
        if is_free:
            yield
            return
    say("Waiting for another run to finish")
    with queue_lock(home, TRAINING_QUEUE):
        yield
