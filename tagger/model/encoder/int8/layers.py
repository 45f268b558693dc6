"""Runs a BERT's layers on the CPU in 8-bit integers, if its embeddings survive the rounding."""

from collections.abc import Callable, Sequence
from pathlib import Path

import onnxruntime
import torch
from torch import Tensor

from tagger.files import write_whole
from tagger.model.encoder.bert import Bert, read_rows
from tagger.model.encoder.cache_files import unusable

# The default encoder reaches 0.99. Some, such as xlm-roberta-base, stay near 0.93.
LEAST_FIDELITY = 0.975
PROBES = (
    "The harbour was rebuilt after the flood, and its trade in timber and grain doubled.",
    "Enzymes lower the energy that a reaction needs, without being used up by it.",
    "Das Gericht hob den Bescheid auf, weil die Behörde den Kläger nicht angehört hatte.",
    "Les sonates tardives abandonnent la forme classique au profit de la variation.",
    "A sorting algorithm is stable if equal keys keep their order.",
    "Teachers in rural schools often lead several grades in one room.",
)


class IntegerLayers:
    def __init__(self, bert: Bert, graph: bytes) -> None:
        self._bert, options = bert, onnxruntime.SessionOptions()
        # Threads that each take a passage are faster than threads that share one.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    @classmethod
    def open(
        cls, bert: Bert, bits: int, file: Path, tokenize: Callable[[str], list[int]]
    ) -> IntegerLayers | None:
        """Loads or builds the integer layers, or gives None if rounding would harm the encoder.

        The file keeps the graph, and is empty for such an encoder.
        """
        if file.exists():
            try:
                return cls(bert, graph) if (graph := file.read_bytes()) else None
            except Exception as error:  # ONNX Runtime's errors share no base class
                raise unusable(file, error) from error
        from tagger.model.encoder.int8.graph import integer_graph  # onnx is slow to import

        layers = cls(bert, graph := integer_graph(bert, bits))
        faithful = layers.fidelity(list(map(tokenize, PROBES))) >= LEAST_FIDELITY
        write_whole(file, graph if faithful else b"")
        return layers if faithful else None

    def states(self, passages: list[list[int]], layers: Sequence[int]) -> list[Tensor]:
        """Computes what enters each of the layers, then what leaves the last.

        The passages must be equally long.
        """
        names = list(map(str, [*layers, self._bert.config.num_hidden_layers]))
        values = {"0": self._bert.embed(passages).numpy()}
        later = [name for name in names if name not in values]
        values |= zip(later, self._session.run(later, values), strict=True)
        return [torch.from_numpy(values[name]) for name in names]

    @torch.no_grad()
    def fidelity(self, passages: list[list[int]]) -> float:
        """Measures the mean cosine of rounded and exact embeddings, without what all share."""
        exact = [self._bert.embed([passage]) for passage in passages]
        for layer in self._bert.layers(0).float():
            exact = [read_rows(layer, each, None, slice(None)) for each in exact]
        wanted = torch.cat([each.mean(1) for each in exact])
        found = torch.cat([self.states([passage], [])[0].mean(1) for passage in passages])
        return float(
            torch.cosine_similarity(found - wanted.mean(0), wanted - wanted.mean(0)).mean()
        )
