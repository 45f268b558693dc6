"""Writes a BERT's layers as a graph for ONNX Runtime, with weights rounded to small integers."""

from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

from tagger.model.encoder.bert import Bert

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own, fused operators


def integer_graph(bert: Bert, bits: int) -> bytes:
    """Builds the ONNX graph of a BERT's layers, with weights of so many bits.

    Its value "0" is the input, and "N" is what leaves the first N layers.
    """
    graph, layers = _Graph(bits), bert.layers(0)
    for number, layer in enumerate(layers):
        graph.layer(layer, str(number), str(number + 1))
    first, *later = (
        helper.make_tensor_value_info(str(number), TensorProto.FLOAT, ["passage", "token", None])
        for number in range(len(layers) + 1)
    )
    whole = helper.make_graph(graph.nodes, "layers", [first], later, graph.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
    return bytes(
        helper.make_model(whole, ir_version=9, opset_imports=operators).SerializeToString()
    )


class _Graph:
    def __init__(self, bits: int) -> None:
        self._largest = 2 ** (bits - 1) - 1
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def layer(self, layer: Any, incoming: str, outgoing: str) -> None:
        attention = layer.attention.self
        weights, scales, bias = self._rounded(attention.query, attention.key, attention.value)
        rounded, scale, zero = (f"{incoming} {part}" for part in ("rounded", "scale", "zero"))
        self.nodes.append(
            helper.make_node("DynamicQuantizeLinear", [incoming], [rounded, scale, zero])
        )
        inputs = [rounded, weights, bias, scale, scales, "", zero]
        read = self._add("QAttention", inputs, RUNTIME, num_heads=attention.num_attention_heads)
        attended = self._output(layer.attention.output, read, incoming)
        inner = self._add("Gelu", [self._linear(layer.intermediate.dense, attended)], RUNTIME)
        self._output(layer.output, inner, attended)
        self.nodes[-1].output[0] = outgoing

    def _output(self, part: Any, states: str, skipped: str) -> str:
        # The fused SkipLayerNormalization takes seven times as long as these two.
        total, norm = self._add("Add", [self._linear(part.dense, states), skipped]), part.LayerNorm
        inputs = [total, self._constant(norm.weight.float()), self._constant(norm.bias.float())]
        return self._add("LayerNormalization", inputs, epsilon=norm.eps)

    def _linear(self, linear: Any, states: str) -> str:
        weights, scales, bias = self._rounded(linear)
        return self._add("DynamicQuantizeMatMul", [states, weights, scales, "", bias], RUNTIME)

    def _rounded(self, *linears: Any) -> list[str]:
        """Stores linear layers side by side: integer weights, each output's scale, and the bias."""
        weights = torch.cat([each.weight for each in linears]).float().T
        scales = weights.abs().amax(0).clamp(min=1e-12) / self._largest
        bias = torch.cat([each.bias for each in linears]).float()
        return list(map(self._constant, [(weights / scales).round().char(), scales, bias]))

    def _constant(self, values: Tensor) -> str:
        name = f"constant {len(self.constants)}"
        array = np.ascontiguousarray(values.detach().numpy())
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def _add(self, operator: str, inputs: list[str], domain: str = "", **attributes: Any) -> str:
        name = f"step {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name
