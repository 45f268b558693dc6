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
from tagger.model.artefacts import Model, Source, Weights
from tagger.model.context import Workbench
from tagger.model.encoder.architectures import layer_stack, require_class_tokens
from tagger.model.encoder.cached import Reader
from tagger.model.fitting.fine_tuning import FineTuning, Lesson, Recipe, trained_weights
from tagger.model.fitting.memory import Footprint, documents_at_once
from tagger.model.hptd.network import (
    BATCH,
    MAX_LEVELS,
    Hptd,
    Network,
    Shape,
    Shortlists,
    state_layers,
)
from tagger.model.hptd.token_head import is_discriminator, refuse_idle_ablations
from tagger.model.method import EARLY_STOPPING_REVIEWS, Run
from tagger.model.methods.shortlist.scorer import as_shortlists
from tagger.model.quick.augmentation import rehearse
from tagger.model.quick.combiner import Combiner
from tagger.model.quick.features import Candidates
from tagger.model.quick.stage import QuickStage
from tagger.model.runtime.forks import share_out
from tagger.model.runtime.threads import spread

MOST_TRAINED = 8000  # the newest. All reviews serve as neighbours.
# Without HPTD, only the combiner learns, and a third of the reviews do almost as well as all.
FEWEST_FITTED = 1200
RECIPE = Recipe(encoder_rate=1e-4, head_rate=5e-4, batch=BATCH, epochs=4)
TRIAL_WEIGHTS = (0.25, 0.5, 1.0)
READ_CHARACTERS = 1200
MOST_TOKENS = 320  # two passages, the prompts and the shortlist


def train_shortlisting(bench: Workbench, run: Run) -> Model:
    """HPTD needs a review to train on and one to tune on. Without, this is the quick stage."""
    request, train = run.request, run.split.train[-MOST_TRAINED:]
    tune, reader = run.split.tune[-EARLY_STOPPING_REVIEWS:], bench.readers.load(run.encoder)
    with_hptd = request.method is Method.HPTD and train and tune
    # A discriminator's mean state says little about a text.
    chosen_for_quick = request.method is not Method.HPTD and request.encoder
    apart = is_discriminator(reader.encoder) and not chosen_for_quick
    if with_hptd:
        shape, most, at_once = _prepare_hptd(bench, run, reader)
    else:
        train = train[-max(FEWEST_FITTED, len(run.split.train) // 3) :]
    fast = request.method is Method.FAST
    quick = bench.quick(run.sentence_encoder.name if apart else run.encoder, fast)
    source, combiner = Source.of(quick.reader.encoder), Combiner.starter()
    if train:
        candidates = _candidates(bench, quick, train)
        rehearsed, rehearsals = rehearse(quick, train, bench.progress)
        both = Candidates.join([candidates, *rehearsals])
        targets = bench.hierarchy.gold_and_known([*train, *rehearsed], both.concepts)
        combiner = Combiner.default().fitted(
            both, *targets, request.seed, bench.progress, briefly=not with_hptd
        )
    model = Model(Method.FAST if fast else Method.QUICK, source, source, combiner)
    if not with_hptd:
        return model
    newest = candidates[torch.arange(len(train))[-most:]]
    lists = Exercises.of(bench, train[-most:], newest, combiner)
    tune_lists = Exercises.of(bench, tune, _candidates(bench, quick, tune), combiner)
    bench.progress("Preparing class tokens", 0, 0)
    seen = [
        bench.hierarchy.concepts[number].id for number in lists.lists.concepts.unique().tolist()
    ]
    torch.manual_seed(request.seed)
    network = Network(
        reader.encoder, shape := replace(shape, concepts=seen, features=len(combiner.mean))
    )
    network.initialise(bench.hierarchy, reader)
    lesson = hptd_lesson(Hptd(network, bench.hierarchy, reader), lists, tune_lists)
    recipe = replace(RECIPE.at_rate(request.rate), at_once=at_once)
    checkpoint = run.checkpoint(bench, shape, source, reader.encoder.digest)
    tuning = FineTuning(lesson, recipe, bench.device, request.minutes)
    effort = tuning.run(checkpoint, bench.progress)
    weights = Weights(asdict(shape), trained_weights(network))
    return Model(Method.HPTD, Source.of(reader.encoder), source, combiner, weights, effort=effort)


def _prepare_hptd(bench: Workbench, run: Run, reader: Reader) -> tuple[Shape, int, int]:
    """The shape, as yet without concepts; how many reviews it trains on; and how many at once."""
    encoder, request, layers = reader.encoder, run.request, bench.readers.settings.hptd_layers
    require_class_tokens(encoder)
    refuse_idle_ablations(
        encoder, {Ablation.PRETRAINED_HEAD, Ablation.CLASS_BIAS} & {*request.without}
    )
    first_layer = 0 if layers is None else max(0, encoder.layer_count - layers)
    levels = min(bench.hierarchy.levels, MAX_LEVELS)
    shape = Shape(
        first_layer, layers is None, levels, [], request.prompts_per_level, request.without
    )
    trained_layers = layer_stack(encoder)[first_layer:]
    weights = sum(weight.numel() for weight in trained_layers.parameters())
    size = Footprint(weights, MOST_TOKENS, len(trained_layers))
    at_once = documents_at_once(request.method, encoder, bench.device, size)
    states = state_layers(encoder, shape.first_layer, shape.train_text)
    others = [*run.split.tune[-MOST_HELD_OUT:], *bench.judging[-MOST_HELD_OUT:]]
    most = min(MOST_TRAINED, max(1000, reader.state_capacity(states) - len(others)))
    # Asking for states now saves encoding these documents a second time.
    batches = bench.batches("Encoding reviewed documents", [*run.split.train[-most:], *others])
    deque(spread(lambda batch: reader.read([each.text for each in batch], states), batches), 0)
    return shape, most, at_once


def _candidates(bench: Workbench, quick: QuickStage, examples: Sequence[Example]) -> Candidates:
    batches = bench.batches("Gathering evidence", examples)
    return Candidates.join(list(share_out(quick.held_out_candidates, batches)))


@dataclass(frozen=True)
class Exercises:
    """Reviewed documents with their shortlists."""

    texts: list[Text]
    lists: Shortlists
    gold: Tensor
    known: Tensor

    @classmethod
    def of(
        cls, bench: Workbench, examples: Sequence[Example], found: Candidates, combiner: Combiner
    ) -> "Exercises":
        lists, _ = as_shortlists(found, combiner).best()
        targets = bench.hierarchy.gold_and_known(examples, lists.concepts)
        return cls([each.text for each in examples], lists, *targets)

    def correction(self, hptd: Hptd, rows: Tensor) -> Tensor:
        readings = hptd.reader.read([self.texts[row] for row in rows], hptd.state_layers)
        return hptd.correct(readings, self.lists[rows])

    def loss(self, rows: Tensor, correction: Tensor) -> Tensor:
        logits = self.lists.logits[rows] + correction
        return binary_cross_entropy_with_logits(logits, self.gold[rows], self.known[rows])


def hptd_lesson(hptd: Hptd, train: Exercises, tune: Exercises) -> Lesson:
    def merit() -> float:
        rows = torch.arange(len(tune.texts))
        correction = torch.cat([tune.correction(hptd, batch) for batch in rows.split(BATCH)])
        # Calibration later scales the correction, so an epoch is judged at its best scale.
        return -min(float(tune.loss(rows, weight * correction)) for weight in TRIAL_WEIGHTS)

    layers = hptd.network.layers
    return Lesson(
        "HPTD",
        hptd.network,
        list(layers.parameters()),
        len(layers),
        torch.tensor([len(text.body) for text in train.texts]).clamp(max=READ_CHARACTERS),
        lambda rows: train.loss(rows, train.correction(hptd, rows)),
        merit,
    )
