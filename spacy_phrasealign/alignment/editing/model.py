"""The small network that scores candidate edits. It runs in NumPy, with no encoder."""

from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np

from ...weights import FOLDER, load_weights, read_weights

# From the `own` and `shared` features of some candidates to their scores.
EditScorer = Callable[[np.ndarray, np.ndarray], np.ndarray]

KIND = "edits"


def score_edits(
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
def bundled_scorer() -> EditScorer:
    tensors, _ = load_weights(read_weights(FOLDER / "edits.safetensors"), kind=KIND)
    return partial(score_edits, {name: tensor.numpy() for name, tensor in tensors.items()})
