"""Trains several variants on one split and scores them. This imports torch."""

import json
import random
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from tagger.domain.progress import Progress
from tagger.domain.reviews import Side, Split, on_side
from tagger.domain.training.reports import VariantResult
from tagger.domain.training.runs import Method, Selection, ThresholdMode
from tagger.domain.training.variants import Variant
from tagger.errors import InapplicableError, InputError, TaggerError
from tagger.files import write_whole
from tagger.formats.reports.comparison_report import comparison_tables
from tagger.formats.reports.level_plot import level_plot
from tagger.formats.reports.markdown import escaped
from tagger.model.context import Encoders, ModelContext
from tagger.model.encoder.download import locate_encoder, weights_digest
from tagger.model.evaluation.metrics import Evaluator
from tagger.model.method import Run
from tagger.model.suggester import Suggester
from tagger.model.training import calibrate, train
from tagger.services.home import Home
from tagger.services.tagging.examples import current_review_pks, examples
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.services.training.evaluating import judging_set
from tagger.services.training.labelled_sets import LabelledSet, without_copies
from tagger.services.training.new_model import live_model_if_whole, new_run

MOST_CACHED = 20_000  # the encodings of a larger test set are not kept


class Comparison:
    """Trains and scores variants on one split, and writes a report of them into a folder.

    It changes no model of the home. A finished run is kept in the folder, and not repeated.
    """

    def __init__(
        self,
        home: Home,
        entry: TaxonomyEntry,
        tests: Sequence[LabelledSet],
        dev: LabelledSet | None,
        folder: Path,
        progress: Progress,
    ) -> None:
        self._home, self._folder, self._taxonomy = home, folder, load_taxonomy(home, entry)
        self._encoders = Encoders(home.settings, progress)
        self._live = live_model_if_whole(home, entry)
        reviewed = list(examples(home, current_review_pks(home, entry)))
        self.tests = tests or [judging_set(reviewed)]
        tested = [example for test in self.tests for example in test.examples]
        self.tune = without_copies(dev.examples if dev else on_side(reviewed, Side.TUNE), tested)
        self.train = without_copies(reviewed, [*self.tune, *tested])
        if not (self.train and self.tune):
            raise InputError(
                f"Apart from the test records, there are {len(self.train):,} reviews to train on "
                f"and {len(self.tune):,} to tune on. Add labelled records first."
            )
        self._notes = [note for each in [*tests, dev] if each for note in each.notes]
        self._results: list[VariantResult] = []
        self._not_run: dict[str, str] = {}
        self._checkpoint, self.failed = folder / "runs" / "checkpoint", False

    def measure(self, variant: Variant, modes: Sequence[ThresholdMode]) -> str:
        """Trains and scores one variant, and returns a remark, if there is one.

        A variant that cannot run holds up no other.
        """
        try:
            context, run = self._prepare(variant)
            kept = self._folder / "runs" / f"{self._key(context, run, variant, modes)}.json"
            if not (was_kept := kept.exists()):
                write_whole(kept, _as_json(self._run(context, run, variant, modes)))
                self._checkpoint.unlink(missing_ok=True)
        except TaggerError as error:
            self._not_run[str(variant)] = str(error)
            self.failed |= not isinstance(error, InapplicableError)
            return f"Not run: {error}"
        self._results += map(VariantResult.from_json, json.loads(kept.read_bytes()))
        return f"Kept from an earlier run, in {kept.parent}" if was_kept else ""

    def write_report(self, preamble: str) -> str:
        """Writes the report, its plots and the results, and returns what follows the preamble."""
        sizes = f"Reviews to train on: {len(self.train):,}. To tune on: {len(self.tune):,}."
        parts = [
            "## Split",
            f"{sizes} Device: {self._encoders.device}.",
            *map(escaped, self._notes),
        ]
        for number, test in enumerate(self.tests, 1):
            if own := [result for result in self._results if result.test == test.name]:
                plot = f"levels-{number}.png"
                write_whole(self._folder / plot, level_plot(own))
                title = f"## On {escaped(test.name)}, n = {len(test.examples):,}"
                parts += [title, comparison_tables(own), f"![F1 on each level]({plot})"]
        if self._not_run:
            causes = (escaped(f"{name}: {cause}") for name, cause in self._not_run.items())
            parts += ["## Not run", "\n".join(f"- {each}" for each in causes)]
        findings = "\n\n".join(parts)
        write_whole(self._folder / "report.md", f"{preamble}\n\n{findings}\n".encode())
        write_whole(self._folder / "results.json", _as_json(self._results))
        return findings

    def _prepare(self, variant: Variant) -> tuple[ModelContext, Run]:
        count = max(1, round(variant.fraction * len(self.train)))
        rows = random.Random(variant.request.seed).sample(range(len(self.train)), count)
        # The quick stage remembers only these too, so that all methods learn from the same.
        taught = [self.train[row] for row in sorted(rows)]
        split = Split(taught, self.tune)
        run = new_run(self._home, self._live, variant.request, split, self._checkpoint)
        self._encoders.keep_only({run.encoder, run.sentence_encoder.name})
        return ModelContext(self._taxonomy, self._encoders, taught), run

    def _key(
        self, context: ModelContext, run: Run, variant: Variant, modes: Sequence[ThresholdMode]
    ) -> str:
        """Returns a digest of all that the results depend on."""
        weights = ""
        if run.request.method is not Method.HAN:
            weights = weights_digest(locate_encoder(run.encoder, context.progress))
        tested = [
            (t.name, [(e.text.fingerprint, e.labels) for e in t.examples]) for t in self.tests
        ]
        installation = self._encoders.settings.hptd_layers, context.device, version("tagger")
        asked = modes, run.request.selection, variant.fraction, tested
        return run.digest(context, weights, run.sentence_encoder, installation, asked)

    def _run(
        self, context: ModelContext, run: Run, variant: Variant, modes: Sequence[ThresholdMode]
    ) -> Iterator[VariantResult]:
        request, started = run.request, time.monotonic()
        model = train(context, run)
        spent = model.effort, round(time.monotonic() - started, 1)
        selection = request.selection or Selection.THRESHOLD
        suggesters = calibrate(context, model, self.tune, modes, selection)
        described = {
            "Method": request.method.value,
            "Encoder": model.encoder.name,
            "Without": ", ".join(request.without),
            "Reviews": f"{len(run.split.train):,} ({100 * variant.fraction:g}%)",
        }
        for test in self.tests:
            for mode, tally in zip(modes, _tallies(context, suggesters, test), strict=True):
                report = tally.report(run.split.train)
                named = described | {"Thresholds": mode.value}
                yield VariantResult(
                    named, test.name, request.seed, *spent, report.measures, report.levels
                )


def _tallies(
    context: ModelContext, suggesters: list[Suggester], test: LabelledSet
) -> list[Evaluator]:
    tallies = [Evaluator(context.hierarchy.taxonomy) for _ in suggesters]
    for batch in context.batches(f"Tagging {test.name}", test.examples):
        texts = [example.text for example in batch]
        cached = len(test.examples) <= MOST_CACHED
        logits = suggesters[0].scorer.score(texts, stored=cached, held_out=True).logits
        for suggester, tally in zip(suggesters, tallies, strict=True):
            for example, tags in zip(batch, suggester.from_logits(texts, logits), strict=True):
                tally.add(example, tags)
    return tallies


def _as_json(results: Iterable[VariantResult]) -> bytes:
    return json.dumps(list(map(asdict, results)), indent=1).encode()
