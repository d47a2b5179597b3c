"""What differs between the CPU and a GPU."""

from collections.abc import Sequence

import numpy as np
import spacy
import torch

from .errors import ModelError


def batch_scale(device: torch.device) -> int:
    """A CPU is quickest on batches that fit its cache, and a GPU on far larger ones."""
    return 1 if device.type == "cpu" else 16


def to_host(tensors: Sequence[torch.Tensor]) -> list[np.ndarray]:
    """The tensors as arrays, in one transfer: each transfer makes a GPU wait."""
    if not tensors:
        return []
    flat = torch.cat([tensor.flatten() for tensor in tensors]).cpu().numpy()
    parts = np.split(flat, np.cumsum([tensor.numel() for tensor in tensors[:-1]], dtype=int))
    return [part.reshape(tensor.shape) for part, tensor in zip(parts, tensors, strict=True)]


def use_gpu(gpu_id: int) -> None:
    """Make spaCy, and so the aligner, use that GPU. -1 leaves the device as it is."""
    if gpu_id < 0:
        return
    try:
        if gpu_id >= torch.cuda.device_count() and not torch.backends.mps.is_available():
            raise ValueError(f"torch finds {torch.cuda.device_count()} GPU(s)")
        spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise ModelError(
            f"GPU {gpu_id} cannot be used: {error}. It needs CuPy and a CUDA build of torch. "
            "For the CPU, give the GPU id -1 or none."
        ) from error
