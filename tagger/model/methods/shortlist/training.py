"""Trains the methods fast, quick and hptd: first the combiner, then HPTD on its shortlists."""

from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tagger.domain.documents import Text
from tagger.domain.reviews import MOST_HELD_OUT, Example
from tagger.domain.training.runs import Ablation, Method
from tagger.model.artefacts import EncoderIdentity, Model, Weights
from tagger.model.context import ModelContext
from tagger.model.encoder.architectures import layer_stack, require_class_tokens
from tagger.model.encoder.cached import CachedEncoder
from tagger.model.fitting.fine_tuning import FineTuning, Recipe, TrainingTask, trained_weights
from tagger.model.fitting.memory import Footprint, documents_at_once
from tagger.model.hptd.network import (
    BATCH,
    MAX_LEVELS,
    Hptd,
    HptdShape,
    Network,
    Shortlists,
    state_layers,
)
from tagger.model.hptd.token_head import is_discriminator, refuse_idle_ablations
from tagger.model.method import EARLY_STOPPING_REVIEWS, Run
from tagger.model.methods.shortlist.scorer import as_shortlists
from tagger.model.quick.augmentation import augment
from tagger.model.quick.combiner import Combiner
from tagger.model.quick.features import Candidates
from tagger.model.quick.stage import QuickStage
from tagger.model.runtime.forks import map_in_forks
from tagger.model.runtime.threads import map_in_threads

MOST_TRAINED = 8000  # the newest. All reviews serve as neighbours.
# Without HPTD, only the combiner learns, and a third of the reviews do almost as well as all.
FEWEST_FITTED = 1200
RECIPE = Recipe(encoder_rate=1e-4, head_rate=5e-4, batch=BATCH, epochs=4)
TRIAL_WEIGHTS = (0.25, 0.5, 1.0)
READ_CHARACTERS = 1200
MOST_TOKENS = 320  # two passages, the prompts and the shortlist


def train_shortlisting(context: ModelContext, run: Run) -> Model:
    """Fits the combiner and then, for the method hptd, fine-tunes HPTD.

    HPTD needs a review to train on and one to tune on. Without, the model is the quick stage.
    """
    request, train = run.request, run.split.train[-MOST_TRAINED:]
    tune, cached = run.split.tune[-EARLY_STOPPING_REVIEWS:], context.encoders.load(run.encoder)
    with_hptd = request.method is Method.HPTD and train and tune
    # A discriminator's mean state says little about a text.
    chosen_for_quick = request.method is not Method.HPTD and request.encoder
    apart = is_discriminator(cached.encoder) and not chosen_for_quick
    if with_hptd:
        shape, most, at_once = _prepare_hptd(context, run, cached)
    else:
        train = train[-max(FEWEST_FITTED, len(run.split.train) // 3) :]
    fast = request.method is Method.FAST
    quick = context.quick(run.sentence_encoder.name if apart else run.encoder, fast)
    source, combiner = EncoderIdentity.of(quick.cached.encoder), Combiner.starter()
    if train:
        candidates = _candidates(context, quick, train)
        augmented, augmentations = augment(quick, train, context.progress)
        both = Candidates.join([candidates, *augmentations])
        targets = context.hierarchy.gold_and_known([*train, *augmented], both.concepts)
        combiner = Combiner.default().fitted(
            both, *targets, request.seed, context.progress, briefly=not with_hptd
        )
    model = Model(Method.FAST if fast else Method.QUICK, source, source, combiner)
    if not with_hptd:
        return model
    newest = candidates[torch.arange(len(train))[-most:]]
    lists = ShortlistedExamples.of(context, train[-most:], newest, combiner)
    tune_lists = ShortlistedExamples.of(context, tune, _candidates(context, quick, tune), combiner)
    context.progress("Preparing class tokens", 0, 0)
    seen = [
        context.hierarchy.concepts[number].id for number in lists.lists.concepts.unique().tolist()
    ]
    torch.manual_seed(request.seed)
    network = Network(
        cached.encoder, shape := replace(shape, concepts=seen, features=len(combiner.mean))
    )
    network.initialise(context.hierarchy, cached)
    task = hptd_task(Hptd(network, context.hierarchy, cached), lists, tune_lists)
    recipe = replace(RECIPE.at_rate(request.rate), at_once=at_once)
    checkpoint = run.checkpoint(context, shape, source, cached.encoder.digest)
    tuning = FineTuning(task, recipe, context.device, request.minutes)
    effort = tuning.run(checkpoint, context.progress)
    weights = Weights(asdict(shape), trained_weights(network))
    return Model(
        Method.HPTD, EncoderIdentity.of(cached.encoder), source, combiner, weights, effort=effort
    )


def _prepare_hptd(
    context: ModelContext, run: Run, cached: CachedEncoder
) -> tuple[HptdShape, int, int]:
    """Checks that HPTD can be trained, and encodes the reviews for it.

    It returns the shape, as yet without concepts; how many reviews it trains on; and how many at
    once.
    """
    encoder, request, layers = cached.encoder, run.request, context.encoders.settings.hptd_layers
    require_class_tokens(encoder)
    refuse_idle_ablations(
        encoder, {Ablation.PRETRAINED_HEAD, Ablation.CLASS_BIAS} & {*request.without}
    )
    first_layer = 0 if layers is None else max(0, encoder.layer_count - layers)
    levels = min(context.hierarchy.levels, MAX_LEVELS)
    shape = HptdShape(
        first_layer, layers is None, levels, [], request.prompts_per_level, request.without
    )
    trained_layers = layer_stack(encoder)[first_layer:]
    weights = sum(weight.numel() for weight in trained_layers.parameters())
    size = Footprint(weights, MOST_TOKENS, len(trained_layers))
    at_once = documents_at_once(request.method, encoder, context.device, size)
    states = state_layers(encoder, shape.first_layer, shape.train_text)
    others = [*run.split.tune[-MOST_HELD_OUT:], *context.judging[-MOST_HELD_OUT:]]
    most = min(MOST_TRAINED, max(1000, cached.state_capacity(states) - len(others)))
    # Asking for states now saves encoding these documents a second time.
    batches = context.batches("Encoding reviewed documents", [*run.split.train[-most:], *others])
    deque(
        map_in_threads(lambda batch: cached.encode([each.text for each in batch], states), batches),
        0,
    )
    return shape, most, at_once


def _candidates(
    context: ModelContext, quick: QuickStage, examples: Sequence[Example]
) -> Candidates:
    batches = context.batches("Gathering evidence", examples)
    return Candidates.join(list(map_in_forks(quick.held_out_candidates, batches)))


@dataclass(frozen=True)
class ShortlistedExamples:
    """Reviewed documents with their shortlists."""

    texts: list[Text]
    lists: Shortlists
    gold: Tensor
    known: Tensor

    @classmethod
    def of(
        cls,
        context: ModelContext,
        examples: Sequence[Example],
        found: Candidates,
        combiner: Combiner,
    ) -> ShortlistedExamples:
        lists, _ = as_shortlists(found, combiner).best()
        targets = context.hierarchy.gold_and_known(examples, lists.concepts)
        return cls([each.text for each in examples], lists, *targets)

    def correction(self, hptd: Hptd, rows: Tensor) -> Tensor:
        encoded = hptd.cached.encode([self.texts[row] for row in rows], hptd.state_layers)
        return hptd.correct(encoded, self.lists[rows])

    def loss(self, rows: Tensor, correction: Tensor) -> Tensor:
        logits = self.lists.logits[rows] + correction
        return binary_cross_entropy_with_logits(logits, self.gold[rows], self.known[rows])


def hptd_task(hptd: Hptd, train: ShortlistedExamples, tune: ShortlistedExamples) -> TrainingTask:
    def merit() -> float:
        rows = torch.arange(len(tune.texts))
        correction = torch.cat([tune.correction(hptd, batch) for batch in rows.split(BATCH)])
        # Calibration later scales the correction, so an epoch is judged at its best scale.
        return -min(float(tune.loss(rows, weight * correction)) for weight in TRIAL_WEIGHTS)

    layers = hptd.network.layers
    return TrainingTask(
        "HPTD",
        hptd.network,
        list(layers.parameters()),
        len(layers),
        torch.tensor([len(text.body) for text in train.texts]).clamp(max=READ_CHARACTERS),
        lambda rows: train.loss(rows, train.correction(hptd, rows)),
        merit,
    )
