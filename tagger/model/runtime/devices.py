"""Chooses where the model runs, and at what precision."""

import platform
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import torch

from tagger.errors import OUT_OF_MEMORY, InputError, TaggerError

CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")
INSTALL_PAGE = "https://pytorch.org/get-started/locally/"
GPU_BYTES_PER_TOKEN = 400_000  # about five times what the states of a base-size encoder take
MOST_BATCH_TOKENS = 65536
# On a CPU, libraries tell it only in words. The last is oneDNN's, when its code finds no room.
_SAYS_OUT_OF_MEMORY = re.compile("allocate memory|bad_alloc|^could not create a primitive$")


@dataclass(frozen=True)
class Device:
    where: torch.device
    precision: torch.dtype
    name: str
    integer_bits: int | None = None  # to which a frozen encoder's weights may be rounded

    def __str__(self) -> str:
        integers = " and int8" if self.integer_bits else ""
        return f"{self.name}, {str(self.precision).removeprefix('torch.')}{integers}"

    @property
    def _half(self) -> torch.dtype | None:
        """The 16-bit type for mixed precision, if there is one.

        Every CUDA device has float16, whose narrow range needs the loss to be scaled.
        """
        if self.precision is not torch.float32:
            return self.precision
        return torch.float16 if self.where.type == "cuda" else None

    def mixed_precision(self) -> torch.autocast:
        return torch.autocast(self.where.type, self._half, enabled=self._half is not None)

    def loss_scaler(self) -> torch.GradScaler:
        return torch.GradScaler(self.where.type, enabled=self._half is torch.float16)

    def memory_bytes(self) -> int:
        if self.where.type == "cuda":
            return int(torch.cuda.get_device_properties().total_memory)
        limit = CONTAINER_MEMORY.read_text().strip() if CONTAINER_MEMORY.exists() else ""
        total = int(psutil.virtual_memory().total)
        return min(total, int(limit)) if limit.isdecimal() else total

    def by_length[Result](
        self, work: Callable[[list[int]], list[Result]], lengths: Sequence[int]
    ) -> list[Result]:
        """Gives `work` the numbers of items of like length, and returns its results in order.

        A CPU is fastest while a batch stays in its cache, and a GPU when it is full. If memory
        runs out all the same, the batches are halved.
        """
        tokens = 2048 if self.where.type == "cpu" else 8192
        if self.where.type == "cuda":
            tokens = min(MOST_BATCH_TOKENS, self.memory_bytes() // GPU_BYTES_PER_TOKEN)
        order = sorted(range(len(lengths)), key=lambda number: -lengths[number])
        results: dict[int, Result] = {}
        while (done := len(results)) < len(order):
            longest = max(1, lengths[order[done]])
            batch = order[done : done + max(1, tokens // longest)]
            try:
                results.update(zip(batch, work(batch), strict=True))
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                tokens = len(batch) // 2 * longest
        return [results[number] for number in range(len(order))]

    @contextmanager
    def out_of_memory_named(self) -> Iterator[None]:
        """Turns running out of memory within the block into an error that names the device."""
        try:
            yield
        except Exception as error:
            said = _SAYS_OUT_OF_MEMORY.search(str(error))
            if not (said or isinstance(error, torch.OutOfMemoryError | MemoryError)):
                raise
            raise TaggerError(f"{self.name} ran out of memory. {OUT_OF_MEMORY}") from error

    def nominal_flops(self) -> float:
        """Gives a rough speed for planning. It is not timed, so a plan is the same in every run."""
        if self.where.type == "cpu":
            return torch.get_num_threads() * (100e9 if self._half else 40e9)
        return 20e12 if self.where.type == "cuda" else 1e12


def choose_device(wanted: str | None = None) -> Device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    usable = [kind for kind, found in present.items() if found]
    kind = (wanted or usable[0]).lower()
    if kind not in usable:
        raise InputError(f"TAGGER_DEVICE is {wanted!r}, but torch can use {' or '.join(usable)}.")
    bits = None
    # Emulated bfloat16 is far slower than float32, so only hardware support counts.
    if kind == "cuda":
        bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        name = f"{torch.cuda.get_device_name()} (CUDA)"
    elif kind == "mps":
        bfloat16, name = False, "Apple GPU (MPS)"
    else:
        processor = torch.cpu.get_capabilities()
        bfloat16 = bool(processor.get("avx512_bf16") or processor.get("amx_bf16"))
        name = f"{processor.get('cpu_name') or platform.machine()} (CPU)"
        # Without VNNI, x86 adds pairs of products in 16 bits, which 8-bit weights overflow.
        vnni = processor.get("avx512_vnni") or processor.get("avx_vnni")
        bits = 7 if processor.get("sse2") and not vnni else 8
    return Device(torch.device(kind), torch.bfloat16 if bfloat16 else torch.float32, name, bits)


def unused_gpu_advice() -> str:
    """Says what to install if there is a GPU that torch cannot use, or else gives ""."""
    if torch.cuda.is_available() or torch.mps.is_available():
        return ""
    if platform.system() == "Darwin" and platform.machine() == "arm64":
        return "This Mac has a GPU that torch cannot use. Update macOS, then restart Tagger."
    if not (tool := shutil.which("nvidia-smi")):
        return ""
    try:
        query = [tool, "--query-gpu=name", "--format=csv,noheader"]
        gpu = subprocess.check_output(query, text=True, timeout=10).strip().partition("\n")[0]
    except OSError, subprocess.SubprocessError:
        return "An NVIDIA driver is installed but does not answer. Reinstall it and restart Tagger."
    if torch.version.cuda:
        return (
            f"Torch cannot use the {gpu}. Install an NVIDIA driver that supports "
            f"CUDA {torch.version.cuda}, then restart Tagger."
        )
    return (
        f"Torch cannot use the {gpu}, because this build of torch has no CUDA. In Tagger's "
        f"environment run 'pip uninstall torch', install the CUDA build with the command that "
        f"{INSTALL_PAGE} gives, then restart Tagger."
    )
