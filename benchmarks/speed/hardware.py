"""The machine, as Tagger sees it."""

import platform
from importlib.metadata import version

import psutil
import torch

from benchmarks.speed.plan import Plan
from tagger.model.runtime.devices import choose_device


def cores() -> int:
    return torch.get_num_threads()


def describe(plan: Plan) -> str:
    memory = psutil.virtual_memory().total / 1e9
    libraries = ", ".join(f"{n} {version(n)}" for n in ("torch", "transformers", "onnxruntime"))
    return (
        f"{platform.system()}, {cores()} cores, {memory:.0f} GB; {libraries}. "
        f"Tagger runs on: {choose_device('cpu')}. The encoder is `{plan.encoder}`."
    )


def precision_on(device: str) -> str:
    return str(choose_device(device)).split()[-1]
