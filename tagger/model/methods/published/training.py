"""Trains any of the published networks."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import torch
from torch import Tensor, nn

from tagger.domain.reviews import Example
from tagger.domain.training.runs import Method
from tagger.errors import InputError
from tagger.model.artefacts import EncoderIdentity, Model, Weights
from tagger.model.context import ModelContext
from tagger.model.decision.thresholds import harmonic_f1
from tagger.model.encoder.architectures import layer_stack
from tagger.model.encoder.encoder import Encoder
from tagger.model.fitting.fine_tuning import FineTuning, TrainingTask, trained_weights
from tagger.model.method import EARLY_STOPPING_REVIEWS, Run
from tagger.model.methods.published.classifier import Classifier, ClassifierShape
from tagger.model.methods.published.han import Han
from tagger.model.methods.published.planning import plan
from tagger.model.methods.published.scorer import ON_ENCODERS, PublishedScorer
from tagger.model.methods.published.sentences import sentences
from tagger.model.methods.published.word_vectors import word_vectors
from tagger.model.runtime.hierarchy import Hierarchy

WORD_VECTOR_SHARE = 0.2  # of the budget
# Calibration follows, so an epoch is judged at its best threshold. The paper judges at 0.5.
TRIAL_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5)


@dataclass(frozen=True)
class _Start:
    """A new network, and how it is to be trained."""

    network: Classifier
    source: EncoderIdentity
    encoder_weights: Sequence[nn.Parameter] = ()
    layers: int = 0
    at_once: int | None = None
    seconds: float = 0


def train_published(context: ModelContext, run: Run) -> Model:
    request, split = run.request, run.split
    if not (split.train and split.tune):
        raise InputError(
            f"{request.method} learns only from reviews, and has {len(split.train)} to train "
            f"on and {len(split.tune)} held out. Review more documents, or use hptd."
        )
    torch.manual_seed(request.seed)
    shape = _shape(context.hierarchy, run)
    start = (_start_han if request.method is Method.HAN else _start_encoder)(context, run, shape)
    network = start.network
    network.initialise(context.hierarchy, _shares(context, network, split.train))
    recipe = network.PUBLISHED_RECIPE if request.published else network.RECIPE
    recipe = replace(recipe.at_rate(request.rate), at_once=start.at_once)
    task = _task(PublishedScorer(network, context), context, run, start)
    checkpoint = run.checkpoint(context, start.source, start.layers)
    effort = FineTuning(task, recipe, context.device, request.minutes).run(
        checkpoint, context.progress
    )
    weights = Weights(asdict(network.shape), trained_weights(network))
    sources = start.source, run.sentence_encoder
    return Model(request.method, *sources, None, weights, request.published, effort)


def _task(scorer: PublishedScorer, context: ModelContext, run: Run, start: _Start) -> TrainingTask:
    network, tree, train = scorer.network, context.hierarchy, run.split.train
    tune = run.split.tune if run.request.published else run.split.tune[-EARLY_STOPPING_REVIEWS:]
    inputs, tune_inputs = (
        [
            document
            for batch in context.batches("Reading reviewed documents", examples)
            for document in network.read([example.text for example in batch])
        ]
        for examples in (train, tune)
    )
    gold, known = tree.gold_and_known(tune)

    def loss(rows: Tensor) -> Tensor:
        targets = tree.gold_and_known([train[row] for row in rows])
        on_device = (each.to(context.device.where) for each in targets)
        return network.loss([inputs[row] for row in rows], *on_device)

    def merit() -> float:
        chances = tree.best_below(scorer.all_logits(tune_inputs)).sigmoid() * known
        trials = (0.5,) if run.request.published else TRIAL_THRESHOLDS
        ticks = (chances > threshold for threshold in trials)
        f1 = max(harmonic_f1((each * gold).sum(0), (each + gold).sum(0)) for each in ticks)
        # The error breaks ties, as when nothing passes a threshold yet.
        return float(f1 - 1e-3 * (chances - gold).square().mean())

    lengths = torch.tensor(list(map(network.length, inputs)))
    name, of_encoder = run.request.method, start.encoder_weights
    return TrainingTask(
        name, network, of_encoder, start.layers, lengths, loss, merit, start.seconds
    )


def _shape(hierarchy: Hierarchy, run: Run) -> ClassifierShape:
    request, taxonomy = run.request, hierarchy.taxonomy
    stops = {id_ for example in run.split.train for id_ in taxonomy.most_specific(example.labels)}
    children = zip(taxonomy.concepts, hierarchy.child_count.tolist(), strict=True)
    return ClassifierShape(
        request.method,
        {concept.id: list(concept.parents) for concept in hierarchy.concepts},
        [id_ for id_, count in children if not count or id_ in stops],
        request.published,
        request.prompts_per_level,
        request.concat_tokens,
        request.without,
    )


def _start_encoder(context: ModelContext, run: Run, shape: ClassifierShape) -> _Start:
    kind = ON_ENCODERS[shape.method]
    encoder = Encoder(run.encoder, context.device, context.progress)
    planned = plan(kind, shape, encoder, run)
    trained = encoder.network if shape.published else layer_stack(encoder)[-planned.layers :]
    weights = list(trained.requires_grad_(True).parameters())
    return _Start(
        kind(shape, encoder), EncoderIdentity.of(encoder), weights, planned.layers, planned.at_once
    )


def _start_han(context: ModelContext, run: Run, shape: ClassifierShape) -> _Start:
    read = [
        sentence.words
        for batch in context.batches("Splitting sentences", [*run.split.train, *run.split.tune])
        for example in batch
        for sentence in sentences(example.text)
    ]
    started, seconds = time.monotonic(), WORD_VECTOR_SHARE * 60 * run.request.minutes
    vocabulary, vectors = word_vectors(read, seconds, run.request.seed, context.progress)
    network = Han(replace(shape, vocabulary=vocabulary))
    network.embeddings.weight.data[1:] = vectors
    return _Start(network, EncoderIdentity(""), seconds=min(seconds, time.monotonic() - started))


def _shares(context: ModelContext, network: Classifier, examples: Sequence[Example]) -> Tensor:
    """Estimates how often each concept's target is true in the examples."""
    counts = torch.zeros(context.hierarchy.size)
    for batch in context.batches("Counting tags", examples):
        counts += network.targets(context.hierarchy.gold_and_known(batch)[0]).sum(0)
    return (counts + 0.5) / (len(examples) + 1)
