from dataclasses import replace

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
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders")
    return {family: checkpoints.save(family, folder / family) for family in checkpoints.FAMILIES}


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
def context(taxonomy, encoders, examples):
    return ModelContext(taxonomy, encoders, examples)


@pytest.fixture
def new_run(examples):
    def new_run(method, encoder=ENCODER, checkpoint=None, **settings):
        split = Split(on_side(examples, Side.TRAIN), on_side(examples, Side.TUNE))
        request = TrainingRequest(JobKind.TRAIN, method, **settings)
        return Run(request, split, encoder, EncoderIdentity(ENCODER), checkpoint)

    return new_run
