"""Muon as a Thinc optimizer: small matrices step along their orthogonalised momentum."""

from typing import Any

import torch
from thinc.api import Optimizer, torch2xp, xp2torch

# Thinner matrices are outputs, and larger ones cost more to orthogonalise than they gain.
_MIN_SIDE, _MAX_SIZE = 16, 100_000
_MOMENTUM = 0.95


class Muon(Optimizer):
    """Adam for all other weights. Steps are scaled to Adam's size, so one rate serves both."""

    def __call__(self, key: Any, weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        rows = len(weights)
        if min(rows, weights.size // rows) < _MIN_SIDE or weights.size > _MAX_SIZE:
            return super().__call__(key, weights, gradient, lr_scale=lr_scale)
        momentum = self.mom1[key] = self.mom1.get(key, 0) * _MOMENTUM + gradient
        direction = _orthogonalise(xp2torch((gradient + _MOMENTUM * momentum).reshape(rows, -1)))
        rate = self.learn_rate * lr_scale
        weights *= 1 - rate * self.L2
        weights -= (
            rate * 0.2 * max(direction.shape) ** 0.5 * torch2xp(direction).reshape(weights.shape)
        )
        gradient.fill(0)
        return weights, gradient


def _orthogonalise(matrix: torch.Tensor) -> torch.Tensor:
    """Push all singular values towards 1, by five Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
