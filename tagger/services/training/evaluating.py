"""Reports on one of the home's models. This imports torch."""

from dataclasses import replace

from tagger.domain.progress import Progress
from tagger.domain.reviews import Example, Side, on_side
from tagger.domain.training.reports import Evaluation
from tagger.errors import InputError
from tagger.model.context import Encoders, ModelContext
from tagger.model.evaluation.metrics import Evaluator
from tagger.model.suggester import Suggester
from tagger.services.home import Home
from tagger.services.tagging.examples import current_review_pks, examples
from tagger.services.tagging.live_models import open_model
from tagger.services.tagging.versions import ModelEntry
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.services.training.labelled_sets import LabelledSet, without_copies


def evaluate(
    home: Home,
    entry: TaxonomyEntry,
    model: ModelEntry,
    given: LabelledSet | None,
    progress: Progress,
) -> tuple[LabelledSet, Evaluation]:
    """Measures a model on the given set, or else on the reviews that judge a promotion."""
    taxonomy = load_taxonomy(home, entry)
    reviewed = list(examples(home, current_review_pks(home, entry)))
    test = _unseen(given, reviewed) if given else judging_set(reviewed)
    context = ModelContext(taxonomy, Encoders(home.settings, progress), reviewed)
    suggester, tally = Suggester.open(context, open_model(home, model)), Evaluator(taxonomy)
    batches = context.batches("Tagging", test.examples)
    for example, tags in suggester.for_examples(batches, stored=not given):
        tally.add(example, tags)
    return test, tally.report(on_side(reviewed, Side.TRAIN))


def judging_set(reviewed: list[Example]) -> LabelledSet:
    if judging := on_side(reviewed, Side.JUDGE):
        return LabelledSet("held-out reviews", judging)
    raise InputError("No review is held out yet. Review more, or give a file of labelled records.")


def _unseen(test: LabelledSet, reviewed: list[Example]) -> LabelledSet:
    unseen = without_copies(test.examples, reviewed)
    if not unseen:
        raise InputError(
            f"Every record of {test.name} is a review in this home, so the model knows the "
            "answers. Give other records, or none to use the held-out reviews."
        )
    if copies := len(test.examples) - len(unseen):
        note = (
            f"{test.name}: Left out, as they are reviews in this home: {copies:,} of its records."
        )
        return replace(test, examples=unseen, notes=[*test.notes, note])
    return test
