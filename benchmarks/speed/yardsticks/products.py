"""The best rate at which the machine multiplies matrices."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import onnx
import onnxruntime
import torch

from benchmarks.speed.report import seconds

SIDES = (512, 1024, 2048, 4096, 8192)
LONG_ENOUGH_SECONDS = 0.05  # for one product; no larger one is tried after it
SECONDS_A_SIDE = 0.4
PRECISIONS = ("int8", "bfloat16", "float32")

Product = Callable[[], object]


def finish(device: str) -> None:
    """A GPU's calls return before their work is done."""
    if device != "cpu":
        torch.accelerator.synchronize()


def _with_torch(precision: str, device: str, side: int) -> Product:
    kind = getattr(torch, precision)
    left, right = (3 * torch.randn(2, side, side)).to(device, kind)
    multiply = torch._int_mm if precision == "int8" else torch.mm

    def product() -> None:
        multiply(left, right)
        finish(device)

    return product


def _with_onnx_runtime(precision: str, side: int) -> Product:
    """As in an encoder: the right side is a weight, which the runtime packs once."""
    values = np.random.default_rng(0).integers(0, 100, (side, side))
    operation, kinds = "MatMul", ["float32"] * 3
    if precision == "int8":
        operation, kinds = "MatMulInteger", ["uint8", "int8", "int32"]
    given, weight, result = (values.astype(kind) for kind in kinds)
    make = onnx.helper

    def matrix(name: str, like: np.ndarray) -> onnx.ValueInfoProto:
        kind = make.np_dtype_to_tensor_dtype(like.dtype)
        return make.make_tensor_value_info(name, kind, like.shape)

    graph = make.make_graph(
        [make.make_node(operation, ["given", "weight"], ["result"])],
        "product",
        [matrix("given", given)],
        [matrix("result", result)],
        [onnx.numpy_helper.from_array(weight, "weight")],
    )
    model = make.make_model_gen_version(graph, opset_imports=[make.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    return partial(session.run, None, {"given": given})


def _best_rate(prepare: Callable[[int], Product]) -> float:
    best = 0.0
    for side in SIDES:
        product = prepare(side)
        times = [seconds(product), seconds(product)]
        while sum(times) < SECONDS_A_SIDE:
            times.append(seconds(product))
        best = max(best, 2 * side**3 / min(times))
        if min(times) > LONG_ENOUGH_SECONDS:
            break
    return best


@cache
def multiply_rates(precision: str, device: str) -> dict[str, float]:
    """Operations a second in square products, by library. A multiply-add counts as two."""
    libraries = {"torch": partial(_with_torch, precision, device)}
    if device == "cpu" and precision != "bfloat16":
        libraries["ONNX Runtime"] = partial(_with_onnx_runtime, precision)
    return {name: _best_rate(prepare) for name, prepare in libraries.items()}
