"""A small network that scores things with two sides. It runs in NumPy, with no encoder."""

from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np

from ..weights import FOLDER, load_weights, read_weights

# From features of each side (items, 2, n) and of the two together (items, m) to scores.
SidesScorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


def score_sides(
    weights: Mapping[str, np.ndarray], own: np.ndarray, shared: np.ndarray
) -> np.ndarray:
    """The sum over both orders of the sides."""
    total = np.zeros(len(own), np.float32)
    for sides in (own, own[:, ::-1]):
        inputs = np.concatenate([sides.reshape(len(own), -1), shared], 1)
        hidden = (inputs @ weights["hidden.weight"].T + weights["hidden.bias"]).clip(min=0)
        total += hidden @ weights["output.weight"][0] + weights["output.bias"]
    return total


@cache
def bundled_scorer(kind: str) -> SidesScorer:
    tensors, _ = load_weights(read_weights(FOLDER / f"{kind}.safetensors"), kind=kind)
    return partial(score_sides, {name: tensor.numpy() for name, tensor in tensors.items()})
