from dataclasses import replace

import pytest
import torch

from tagger.domain.documents import Text
from tagger.domain.reviews import Example, side_of
from tagger.formats.taxonomies import read_taxonomy
from tagger.model.devices import choose_device
from tagger.model.encoder import Encoder
from tagger.model.quick import QuickStage
from tagger.model.reader import Reader
from tests.samples import ENCODER, TAXONOMY, records


@pytest.fixture(scope="session")
def encoder():
    """In float32 on the CPU, so that scores can be compared closely."""
    return Encoder(ENCODER, replace(choose_device("cpu"), precision=torch.float32))


@pytest.fixture
def quick(encoder, tmp_path):
    return QuickStage(read_taxonomy("t.tsv", TAXONOMY), Reader(encoder, tmp_path))


@pytest.fixture
def examples():
    texts = [(row, Text("", row["text"])) for row in records(72)]
    return [Example(row["id"], text, tuple(row["labels"]), side_of(text)) for row, text in texts]
