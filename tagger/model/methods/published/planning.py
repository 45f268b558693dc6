"""Fits the training of an encoder to the time budget and the memory, or refuses it."""

import math
from dataclasses import dataclass
from statistics import mean

from tagger.errors import TooLargeError
from tagger.model.encoder.architectures import layer_stack
from tagger.model.encoder.encoder import Encoder
from tagger.model.fitting.memory import Footprint, documents_at_once
from tagger.model.method import Run
from tagger.model.methods.published.classifier import (
    ClassifierShape,
    EncoderClassifier,
    framed_tokens,
)

LEAST_LAYERS = 2
WANTED_EPOCHS = 8
SAMPLED_TEXTS = 200
# A method that cannot read this many documents within the budget or half an hour is refused.
LEAST_DOCUMENTS, ALWAYS_ALLOWED_MINUTES = 500, 30


@dataclass(frozen=True)
class TrainingPlan:
    layers: int  # the top ones that are trained
    at_once: int


def plan(
    kind: type[EncoderClassifier], shape: ClassifierShape, encoder: Encoder, run: Run
) -> TrainingPlan:
    """Chooses how many layers to train, and how many documents to read at once."""
    room, added, every = kind.room(shape, encoder), kind.added_tokens(shape), encoder.layer_count
    sample = [example.text for example in run.split.train[-SAMPLED_TEXTS:]]
    tokens = round(mean(map(len, framed_tokens(encoder, sample, room)))) + added
    of_layer = sum(weight.numel() for weight in layer_stack(encoder).parameters()) // every

    def backward_layers(trained: int) -> int:
        return every if kind.TRAINS_INPUT_TOKENS else trained

    def seconds_a_document(trained: int) -> float:
        one_pass = tokens * (2 * of_layer + 4 * tokens * encoder.width)
        passes = every + backward_layers(trained) + trained
        return passes * one_pass / encoder.device.nominal_flops()

    layers, documents = every, WANTED_EPOCHS * len(run.split.train)
    # Where the backward pass goes through every layer anyway, freezing saves too little.
    while not (shape.published or kind.TRAINS_INPUT_TOKENS) and layers > LEAST_LAYERS:
        if documents * seconds_a_document(layers) <= 60 * run.request.minutes:
            break
        layers -= 1
    whole = sum(weight.numel() for weight in encoder.network.parameters())
    trained = whole if shape.published else layers * of_layer
    trained += shape.tree.size * kind.weights_per_concept(shape, encoder.width)
    size = Footprint(trained, room + added, backward_layers(layers), shape.published)
    at_once = documents_at_once(shape.method, encoder, encoder.device, size)
    needed = LEAST_DOCUMENTS * seconds_a_document(layers) / 60
    if needed > max(ALWAYS_ALLOWED_MINUTES, run.request.minutes):
        raise TooLargeError(
            f"{shape.method} would learn nothing in time: an input of {tokens:,} tokens takes "
            f"about {seconds_a_document(layers):.0f} s on this device, and x {LEAST_DOCUMENTS} "
            f"documents that is {math.ceil(needed):,} minutes. Allow that many, or use the "
            "default hptd."
        )
    return TrainingPlan(layers, at_once)
