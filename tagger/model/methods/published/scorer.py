"""Trains and runs any of the published networks."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor, nn

from tagger.domain.documents import Text
from tagger.domain.reviews import Example
from tagger.domain.tagging.suggestions import WeightedSentence
from tagger.domain.training.runs import Method
from tagger.errors import InputError
from tagger.model.artefacts import Model, Source, Weights
from tagger.model.context import Workbench
from tagger.model.decision.calibration import UNSCORED, Logits
from tagger.model.decision.thresholds import harmonic_f1
from tagger.model.encoder.architectures import layer_stack
from tagger.model.encoder.encoder import Encoder
from tagger.model.fitting.fine_tuning import FineTuning, Lesson, trained_weights
from tagger.model.method import EARLY_STOPPING_REVIEWS, Run, Scored, Scorer
from tagger.model.methods.published.class_tokens import ClassTokens
from tagger.model.methods.published.classifier import Classifier, EncoderClassifier, Shape
from tagger.model.methods.published.han import Han
from tagger.model.methods.published.planning import plan
from tagger.model.methods.published.priberam import LevelGru, Linear, LinearConcat
from tagger.model.methods.published.sentences import sentences
from tagger.model.methods.published.word_vectors import word_vectors
from tagger.model.quick.features import CANDIDATES
from tagger.model.runtime.hierarchy import Hierarchy

ON_ENCODERS: dict[Method, type[EncoderClassifier]] = {
    Method.HPTD_PAPER: ClassTokens,
    Method.DPT: ClassTokens,
    Method.LINEAR_CLS: Linear,
    Method.LINEAR_MEAN: Linear,
    Method.LINEAR_CONCAT: LinearConcat,
    Method.MULTI_LEVEL: LinearConcat,
    Method.GRU_CLS: LevelGru,
}
WORD_VECTOR_SHARE = 0.2  # of the budget
# Calibration follows, so an epoch is judged at its best threshold. The paper judges at 0.5.
TRIAL_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5)


class PublishedScorer(Scorer):
    def __init__(self, network: Classifier, bench: Workbench) -> None:
        self.network, self._hierarchy = network.to(bench.device.where).eval(), bench.hierarchy
        self._device, tree = bench.device, network.shape.tree
        # A concept that was added since the training reads a last column, which is unscored.
        ids = [concept.id for concept in bench.hierarchy.concepts]
        self._columns = torch.tensor([tree.index.get(id_, tree.size) for id_ in ids])
        self.ends = bench.hierarchy.marks(network.shape.ends)

    @classmethod
    def open(cls, bench: Workbench, model: Model) -> Self:
        assert model.network is not None
        shape = replace(Shape(**model.network.shape), method=model.method)
        network: Classifier
        if model.method is Method.HAN:
            network = Han(shape)
        else:
            encoder = Encoder(model.encoder.name, bench.device, bench.progress)
            model.encoder.check(encoder)
            network = ON_ENCODERS[model.method](shape, encoder)
        # The weights that are not saved are the encoder's frozen ones.
        network.load_state_dict(network.state_dict() | model.network.tensors)
        return cls(network, bench)

    def score(self, texts: Sequence[Text], *, stored: bool, held_out: bool) -> Scored:
        own = self._all_logits(self.network.read(texts))
        logits = nn.functional.pad(own, (0, 1), value=UNSCORED)[:, self._columns]
        concepts = self._hierarchy.most_promising(logits.clamp(min=-100), CANDIDATES)
        nothing = torch.zeros(concepts.shape)
        return Scored(Logits(concepts, logits.gather(1, concepts), nothing, nothing))

    def sentences(self, text: Text) -> list[WeightedSentence]:
        return self.network.evidence(text)

    @torch.no_grad()
    def _all_logits(self, inputs: Sequence[Any]) -> Tensor:
        def score(rows: list[int]) -> list[Tensor]:
            return list(self.network([inputs[row] for row in rows]).float().cpu())

        return torch.stack(self._device.by_length(score, list(map(self.network.length, inputs))))

    @classmethod
    def train(cls, bench: Workbench, run: Run) -> Model:
        request, split = run.request, run.split
        if not (split.train and split.tune):
            raise InputError(
                f"{request.method} learns only from reviews, and has {len(split.train)} to train "
                f"on and {len(split.tune)} held out. Review more documents, or use hptd."
            )
        torch.manual_seed(request.seed)
        shape = _shape(bench.hierarchy, run)
        start = (_start_han if request.method is Method.HAN else _start_encoder)(bench, run, shape)
        network = start.network
        network.initialise(bench.hierarchy, _shares(bench, network, split.train))
        recipe = network.PUBLISHED_RECIPE if request.published else network.RECIPE
        recipe = replace(recipe.at_rate(request.rate), at_once=start.at_once)
        lesson = cls(network, bench)._lesson(bench, run, start)
        checkpoint = run.checkpoint(bench, start.source, start.layers)
        effort = FineTuning(lesson, recipe, bench.device, request.minutes).run(
            checkpoint, bench.progress
        )
        weights = Weights(asdict(network.shape), trained_weights(network))
        sources = start.source, run.sentence_encoder
        return Model(request.method, *sources, None, weights, request.published, effort)

    def _lesson(self, bench: Workbench, run: Run, start: "_Start") -> Lesson:
        network, tree, train = self.network, bench.hierarchy, run.split.train
        tune = run.split.tune if run.request.published else run.split.tune[-EARLY_STOPPING_REVIEWS:]
        inputs, tune_inputs = (
            [
                document
                for batch in bench.batches("Reading reviewed documents", examples)
                for document in network.read([example.text for example in batch])
            ]
            for examples in (train, tune)
        )
        gold, known = tree.gold_and_known(tune)

        def loss(rows: Tensor) -> Tensor:
            targets = tree.gold_and_known([train[row] for row in rows])
            on_device = (each.to(bench.device.where) for each in targets)
            return network.loss([inputs[row] for row in rows], *on_device)

        def merit() -> float:
            chances = tree.best_below(self._all_logits(tune_inputs)).sigmoid() * known
            trials = (0.5,) if run.request.published else TRIAL_THRESHOLDS
            ticks = (chances > threshold for threshold in trials)
            f1 = max(harmonic_f1((each * gold).sum(0), (each + gold).sum(0)) for each in ticks)
            # The error breaks ties, as when nothing passes a threshold yet.
            return float(f1 - 1e-3 * (chances - gold).square().mean())

        lengths = torch.tensor(list(map(network.length, inputs)))
        name, of_encoder = run.request.method, start.encoder_weights
        return Lesson(name, network, of_encoder, start.layers, lengths, loss, merit, start.seconds)


@dataclass(frozen=True)
class _Start:
    """A new network, and how it is to be trained."""

    network: Classifier
    source: Source
    encoder_weights: Sequence[nn.Parameter] = ()
    layers: int = 0
    at_once: int | None = None
    seconds: float = 0


def _shape(hierarchy: Hierarchy, run: Run) -> Shape:
    request, taxonomy = run.request, hierarchy.taxonomy
    stops = {id_ for example in run.split.train for id_ in taxonomy.most_specific(example.labels)}
    children = zip(taxonomy.concepts, hierarchy.child_count.tolist(), strict=True)
    return Shape(
        request.method,
        {concept.id: list(concept.parents) for concept in hierarchy.concepts},
        [id_ for id_, count in children if not count or id_ in stops],
        request.published,
        request.prompts_per_level,
        request.concat_tokens,
        request.without,
    )


def _start_encoder(bench: Workbench, run: Run, shape: Shape) -> _Start:
    kind = ON_ENCODERS[shape.method]
    encoder = Encoder(run.encoder, bench.device, bench.progress)
    planned = plan(kind, shape, encoder, run)
    trained = encoder.network if shape.published else layer_stack(encoder)[-planned.layers :]
    weights = list(trained.requires_grad_(True).parameters())
    return _Start(
        kind(shape, encoder), Source.of(encoder), weights, planned.layers, planned.at_once
    )


def _start_han(bench: Workbench, run: Run, shape: Shape) -> _Start:
    read = [
        sentence.words
        for batch in bench.batches("Splitting sentences", [*run.split.train, *run.split.tune])
        for example in batch
        for sentence in sentences(example.text)
    ]
    started, seconds = time.monotonic(), WORD_VECTOR_SHARE * 60 * run.request.minutes
    vocabulary, vectors = word_vectors(read, seconds, run.request.seed, bench.progress)
    network = Han(replace(shape, vocabulary=vocabulary))
    network.embeddings.weight.data[1:] = vectors
    return _Start(network, Source(""), seconds=min(seconds, time.monotonic() - started))


def _shares(bench: Workbench, network: Classifier, examples: Sequence[Example]) -> Tensor:
    counts = torch.zeros(bench.hierarchy.size)
    for batch in bench.batches("Counting tags", examples):
        counts += network.targets(bench.hierarchy.gold_and_known(batch)[0]).sum(0)
    return (counts + 0.5) / (len(examples) + 1)
