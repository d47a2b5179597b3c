"""Asking for a GPU."""

import spacy
import torch

from ..errors import ModelError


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
