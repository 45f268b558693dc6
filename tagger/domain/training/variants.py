"""The trainings that a comparison is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from tagger.domain.training.runs import Ablation, Method, TrainingRequest
from tagger.errors import InapplicableError


@dataclass(frozen=True)
class Variant:
    """One training of a comparison."""

    request: TrainingRequest
    fraction: float  # of the training reviews

    def __str__(self) -> str:
        request = self.request
        encoder = f" on {request.encoder}" if request.encoder else ""
        without = "".join(f" without {part}" for part in request.without)
        share = f" with {100 * self.fraction:g}% of the reviews" if self.fraction < 1 else ""
        return f"{request.method}{encoder}{without}{share}"


def variants(
    base: TrainingRequest,
    methods: Sequence[Method],
    encoders: Sequence[str],
    ablations: Sequence[Ablation],
    fractions: Sequence[float],
    seeds: Sequence[int],
) -> list[Variant]:
    """Lists the trainings to compare: each method whole, then without each part that it has.

    A setting goes to the methods that it suits.
    """
    asked = [replace(base, method=each, without=tuple(ablations)).applied() for each in methods]
    for name, value in vars(replace(base, without=tuple(ablations))).items():
        default = getattr(TrainingRequest(base.kind), name)
        if value != default and all(getattr(request, name) == default for request in asked):
            raise InapplicableError(f"--{name.replace('_', '-')} applies to none of these methods.")
    return [
        Variant(replace(request, encoder=encoder, without=without, seed=seed), fraction)
        for request in asked
        for encoder, fraction, without, seed in product(
            encoders if encoders and request.method is not Method.HAN else [None],
            fractions,
            [(), *((part,) for part in request.without)],
            seeds,
        )
    ]
