"""A reviewer who works through a home's queue, and answers with the corpus's labels."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.curves.corpus import Corpus
from benchmarks.orders.learner import Learner
from tagger.domain.accounts import OPERATOR
from tagger.domain.documents import Record
from tagger.domain.intake import IntakeReport
from tagger.domain.queue import QueueOrder, QueueView
from tagger.domain.reviews import Example, Side, side_of
from tagger.model.context import Encoders
from tagger.services.home import Home
from tagger.services.intake.catalogues import store_records
from tagger.services.review import queue, reviews
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, find_taxonomy, import_taxonomy
from tagger.services.training.schedule import FIRST_TRAINING
from tagger.settings import Settings
from tagger.storage.tagging import proposals, taggings

POOL = 1500
TRAININGS = [FIRST_TRAINING * 2**doublings for doublings in range(6)]  # as the schedule has them
MEASURED = TRAININGS[-3:]
REVIEWS_A_RESCORING = 5  # the real worker rescores after each, which would take twice as long


@dataclass(frozen=True)
class Point:
    reviews: int
    micro_f1: float
    macro_f1: float
    held_out_f1: float  # the micro-F1 that the home's own held-out reviews show


def _example(record: Record) -> Example:
    return Example(record.id, record.text, record.labels or (), side_of(record.text))


def _fill(home: Home, corpus: Corpus, records: Sequence[Record]) -> TaxonomyEntry:
    import_taxonomy(home, OPERATOR, "taxonomy.tsv", (corpus.folder / "taxonomy.tsv").read_bytes())
    entry = find_taxonomy(home)
    unlabelled = [replace(record, labels=None) for record in records]
    store_records(home, OPERATOR, entry, "pool", unlabelled, IntakeReport())
    return entry


def _score(home: Home, entry: TaxonomyEntry, learner: Learner, pool: dict[str, Example]) -> None:
    """Stands in for the worker."""
    with home.database.write() as connection:
        stale = [each for each in taggings.stale(connection, entry.pk, POOL) if not each.review_pk]
        suggested = learner.suggest([pool[each.document.id] for each in stale])
        for tagging, tags in zip(stale, suggested, strict=True):
            pk = proposals.add(connection, tagging, 0, tags)
            taggings.update(connection, tagging, proposal_pk=pk, stale=0)


def simulate(corpus: Corpus, encoders: Encoders, order: QueueOrder, seed: int) -> Iterator[Point]:
    """The pool is drawn at random from the training records, so its oldest are random ones."""
    records = random.Random(seed).sample(corpus.train, min(POOL, len(corpus.train)))
    pool, test = {r.id: _example(r) for r in records}, list(map(_example, corpus.tests["test"]))
    learner = Learner(corpus.taxonomy, encoders)
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Settings(Path(folder)))
        entry = _fill(home, corpus, records)
        for done in range(1, TRAININGS[-1] + 1):
            if order is not QueueOrder.OLDEST and (done - 1) % REVIEWS_A_RESCORING == 0:
                _score(home, entry, learner, pool)
            id_ = queue.hand_out(home, OPERATOR, entry, "desk", QueueView(order))
            assert id_ is not None
            reviews.save_review(home, OPERATOR, entry, id_, pool[id_].labels)
            learner.remember([pool[id_]])
            # Only an order that reads the proposals needs the models between the measured ones.
            if done in (MEASURED if order is QueueOrder.OLDEST else TRAININGS):
                learner.train()
                with home.database.write() as connection:
                    taggings.mark_stale(connection, entry.pk)
            if done in MEASURED:
                found = learner.measure(test)
                own = learner.measure([e for e in learner.reviews if e.side is not Side.TRAIN])
                yield Point(done, found.micro_f1, found.macro_f1, own.micro_f1)
