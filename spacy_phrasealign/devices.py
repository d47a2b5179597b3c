"""Which device computes, and what differs between the CPU and a GPU, such as a batch's size."""

import ctypes
import logging
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import numpy as np
import spacy
import torch
from thinc.api import get_torch_default_device

from .errors import ModelError

logger = logging.getLogger(__name__)

_at_work: ContextVar[torch.device | None] = ContextVar("device", default=None)
_chosen: torch.device | None = None


def current_device() -> torch.device:
    """That of the aligner at work; or else the one that `use_gpu` or spaCy was given."""
    return _at_work.get() or _chosen or get_torch_default_device()


@contextmanager
def on_device(device: torch.device) -> Iterator[None]:
    """Thinc forgets its device in another thread, so an aligner brings its own."""
    token = _at_work.set(device)
    try:
        yield
    finally:
        _at_work.reset(token)


def batch_scale(device: torch.device) -> int:
    """A CPU is quickest on batches that fit its cache, and a GPU on far larger ones."""
    return 1 if device.type == "cpu" else 16


def is_plain_inference() -> bool:
    return not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))


def give_back_memory() -> None:
    """glibc seldom reuses the holes that torch's aligned blocks leave, and keeps them resident."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def linear(
    inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    """`functional.linear`, which on x86 calls MKL. That leaves AMD's AVX-512 unused."""
    if is_plain_inference() and inputs.is_cpu and inputs.numel() and _prefers_onednn():
        return _onednn_linear(inputs, weight, bias)
    return torch.nn.functional.linear(inputs, weight, bias)


def _onednn_linear(
    inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


@cache
def _prefers_onednn() -> bool:
    """Without AVX-512 it gains nothing. Its operator is private, so any torch may change it."""
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    inputs, weight = torch.arange(12.0, device="cpu").view(2, 2, 3)
    try:
        found = _onednn_linear(inputs, weight, weight[:, 0].clone())
    except (AttributeError, RuntimeError, TypeError):
        return False
    return torch.equal(found, inputs @ weight.T + weight[:, 0])


class Linear(torch.nn.Linear):
    """For layers that are wide enough to gain from `linear`."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return linear(input, self.weight, self.bias)


def to_device(values: np.ndarray | torch.Tensor, device: torch.device) -> torch.Tensor:
    """Without waiting for CUDA to finish its work. On Apple's GPUs that is not safe."""
    return torch.as_tensor(values).to(device, non_blocking=device.type == "cuda")


def to_host(tensors: Sequence[torch.Tensor]) -> list[np.ndarray]:
    """The tensors as arrays, in one transfer: each transfer makes a GPU wait."""
    if not tensors:
        return []
    flat = torch.cat([tensor.flatten() for tensor in tensors]).cpu().numpy()
    parts = np.split(flat, np.cumsum([tensor.numel() for tensor in tensors[:-1]], dtype=int))
    return [part.reshape(tensor.shape) for part, tensor in zip(parts, tensors, strict=True)]


def use_gpu(gpu_id: int) -> None:
    """Make aligners use that GPU, and with CuPy spaCy's other pipes too. -1 changes nothing."""
    global _chosen
    if gpu_id < 0:
        return
    device = torch.device("mps" if torch.backends.mps.is_available() else "cuda", gpu_id)
    if not is_present(device):
        raise ModelError(
            f"GPU {gpu_id} cannot be used: torch {torch.__version__} finds "
            f"{_count(device.type)} GPU(s). It needs a build of torch for CUDA or Apple Silicon. "
            "For the CPU, give the GPU id -1 or none."
        )
    _chosen = device
    if not spacy.prefer_gpu(gpu_id):
        logger.info("Without CuPy, the aligner alone uses the GPU, and other pipes the CPU.")


def is_present(device: torch.device) -> bool:
    return device.type == "cpu" or (device.index or 0) < _count(device.type)


def _count(kind: str) -> int:
    return int(torch.backends.mps.is_available()) if kind == "mps" else torch.cuda.device_count()


def batches_by_size(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group indices, smallest first, so that count x largest size stays in budget."""
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if batch and (len(batch) + 1) * sizes[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
