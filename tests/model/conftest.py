import shutil
from dataclasses import replace
from functools import partial

import pytest
import torch

from tagger.domain.documents import Text
from tagger.domain.jobs import JobKind
from tagger.domain.reviews import Example, Side, Split, on_side, side_of
from tagger.domain.training.runs import TrainingRequest
from tagger.formats.taxonomies.reading import read_taxonomy
from tagger.model.artefacts import EncoderIdentity
from tagger.model.context import Encoders, ModelContext
from tagger.model.method import Run
from tagger.model.quick.combiner import Combiner
from tagger.model.runtime.devices import choose_device
from tagger.settings import Settings
from tests.support import checkpoints
from tests.support.samples import ENCODER, TAXONOMY, records


@pytest.fixture
def encoders(tmp_path):
    """In float32 on the CPU, so that scores can be compared closely."""
    encoders = Encoders(Settings(tmp_path))
    encoders.device = replace(choose_device("cpu"), precision=torch.float32, integer_bits=None)
    return encoders


@pytest.fixture(scope="session")
def tiny(stock):
    made = {
        each: stock.made_once(each, partial(checkpoints.save, each))
        for each in checkpoints.FAMILIES
    }
    return {family: str(folder) for family, folder in made.items()}


@pytest.fixture
def default_combiner(monkeypatch):
    """For tests of a network that is trained after the quick stage, whose fitting takes seconds."""
    monkeypatch.setattr(Combiner, "fitted", lambda self, *_, **__: self)


@pytest.fixture
def taxonomy():
    return read_taxonomy("t.tsv", TAXONOMY)


@pytest.fixture
def quick(taxonomy, encoders):
    """It remembers no review yet."""
    return ModelContext(taxonomy, encoders).quick(ENCODER)


@pytest.fixture
def examples():
    texts = [(row, Text("", row["text"])) for row in records(72)]
    return [Example(row["id"], text, tuple(row["labels"]), side_of(text)) for row, text in texts]


@pytest.fixture
def context(taxonomy, encoders, examples, stock):
    """Its cache starts with the examples, which the real encoder has read once for all tests."""

    def encode(folder):
        own = Encoders(Settings(folder))
        own.device = encoders.device
        ModelContext(taxonomy, own, examples).quick(ENCODER)

    cache = stock.made_once("encoded", encode) / "cache"
    shutil.copytree(cache, encoders.settings.cache, dirs_exist_ok=True)
    return ModelContext(taxonomy, encoders, examples)


@pytest.fixture
def new_run(examples):
    def new_run(method, encoder=ENCODER, checkpoint=None, **settings):
        split = Split(on_side(examples, Side.TRAIN), on_side(examples, Side.TUNE))
        request = TrainingRequest(JobKind.TRAIN, method, **settings)
        return Run(request, split, encoder, EncoderIdentity(ENCODER), checkpoint)

    return new_run
