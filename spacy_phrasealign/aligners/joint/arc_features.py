"""Features of the joint aligner's arc edits: the categories of the dependency labels."""

from typing import NamedTuple

import numpy as np

from ...lang.lexicon import WORDS

_CATEGORIES = WORDS["dependencies"]["categories"]
_CATEGORY = {label: n for n, labels in enumerate(_CATEGORIES) for label in labels.split()}
_COUNT = len(_CATEGORIES) + 1

N_ARC_FEATURES = 3 * _COUNT + 2


class Arcs(NamedTuple):
    """Each word's head (-1 for none), and the category of its label."""

    heads: np.ndarray
    categories: np.ndarray


def category_of(label: str) -> int:
    return _CATEGORY.get(label.lower().split(":")[0], len(_CATEGORIES))


def arc_features(source: Arcs, target: Arcs) -> np.ndarray:
    """(source words + 1, target words + 1, features). The last of each is for no partner."""
    n, m = len(source.heads), len(target.heads)
    left, right = (np.eye(_COUNT, dtype=np.float32)[side.categories] for side in (source, target))
    same = (source.categories[:, None] == target.categories)[..., None]
    features = np.zeros((n + 1, m + 1, N_ARC_FEATURES), np.float32)
    matched, unmatched, alone = np.split(features[..., 2:], 3, -1)
    matched[:n, :m] = left[:, None] * same
    unmatched[:n, :m] = (left[:, None] + right) / 2 * ~same
    alone[:n, m], alone[n, :m] = left / 2, right / 2
    features[:n, :m, 0] = same[..., 0]
    features[:n, :m, 1] = (source.heads > np.arange(n))[:, None] == (target.heads > np.arange(m))
    return features
