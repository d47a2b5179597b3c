"""What differs between the CPU and a GPU."""

from collections.abc import Sequence

import numpy as np
import torch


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
