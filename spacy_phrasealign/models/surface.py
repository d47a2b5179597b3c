"""Evidence from spelling, position and tree shape, beside that from word vectors."""

import zlib
from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np
from numba import njit

from ..lexicon import NEGATIONS, contrasts, is_content_word, number_value
from ..text import is_punctuation
from .types import Side

N_WORD_FEATURES = 7
N_CELL_FEATURES = 13
N_NODE_FEATURES = 9
CONTRAST_CHANNEL = 0
OTHER_NUMBER_CHANNEL = 7
CONTENT_FEATURE = 0
NEGATION_FEATURE = 1

_BUCKETS = 512


def word_features(words: tuple[str, ...]) -> np.ndarray:
    features = np.zeros((len(words), N_WORD_FEATURES), np.float32)
    features[:, :5] = [_word_kind(word) for word in words]
    features[0, 5] = features[-1, 6] = 1
    return features


def cell_features(source: tuple[str, ...], target: tuple[str, ...]) -> np.ndarray:
    """(source words, target words, features). Swapping the texts transposes it."""
    n, m = len(source), len(target)
    same = _equal(source, target)
    features = np.zeros((n, m, N_CELL_FEATURES), np.float32)
    listed = contrasts()
    columns = [j for j, word in enumerate(target) if word in listed]
    for i, word in enumerate(source):
        if word in listed:
            features[i, columns, CONTRAST_CHANNEL] = [target[j] in listed[word] for j in columns]
    features[..., 1] = same
    features[..., 2] = same / np.sqrt(np.outer(same.sum(1), same.sum(0)).clip(min=1))
    features[..., 3] = _equal([word[:4] for word in source], [word[:4] for word in target])
    left, right = (np.stack([_letter_grams(w) for w in side], 1) for side in (source, target))
    features[..., 4:6] = (left @ right.transpose(0, 2, 1)).transpose(1, 2, 0)
    a, b = (np.array([number_value(w) for w in side], dtype=float) for side in (source, target))
    features[..., 6] = a[:, None] == b
    features[..., OTHER_NUMBER_CHANNEL] = (a[:, None] < b) | (a[:, None] > b)
    features[..., 8] = np.abs((np.arange(n)[:, None] + 0.5) / n - (np.arange(m) + 0.5) / m)
    _add_sequence_features(same, features[..., 9:])
    return features


def node_features(side: Side) -> np.ndarray:
    """The shape of each node. Labels are left out, so that any parser's trees will do."""
    tree = side.tree
    is_root = tree.parents < 0
    tops = tree.roots[np.searchsorted(tree.roots, np.arange(len(tree)))]
    under_root = ~is_root & (tree.parents == tops)
    flat = tree.heights[tops] <= 2
    columns = [
        np.log(tree.widths) / 2,
        tree.widths == 1,
        tree.widths == 2,
        np.log1p(tree.heights) / 2,
        tree.widths / len(side.words),
        is_root,
        under_root,
        flat,
        flat & under_root,
    ]
    return np.stack(columns, 1, dtype=np.float32)


def identical_nodes(source: Side, target: Side) -> np.ndarray:
    """(source nodes, target nodes): whether the two have the same words."""
    left, right = (
        [side.words[a:b] for a, b in zip(side.tree.starts, side.tree.ends, strict=True)]
        for side in (source, target)
    )
    return _equal(left, right)


def _equal(left: Sequence[Hashable], right: Sequence[Hashable]) -> np.ndarray:
    ids = {item: index for index, item in enumerate(left)}
    return np.equal.outer([ids[item] for item in left], [ids.get(item, -1) for item in right])


@lru_cache(maxsize=20_000)
def _word_kind(word: str) -> tuple[float, ...]:
    numeric = number_value(word) is not None
    length = min(len(word), 12) / 12
    return is_content_word(word), word in NEGATIONS, is_punctuation(word), numeric, length


@lru_cache(maxsize=5_000)
def _letter_grams(word: str) -> np.ndarray:
    """Unit vectors of hashed letter pairs and triples."""
    marked = f"<{word}>"
    grams = np.zeros((2, _BUCKETS), np.float32)
    for row, size in enumerate((2, 3)):
        for start in range(len(marked) - size + 1):
            grams[row, zlib.crc32(marked[start : start + size].encode()) % _BUCKETS] = 1
    return grams / np.linalg.norm(grams, axis=1, keepdims=True)


@njit(cache=True, nogil=True)
def _add_sequence_features(same: np.ndarray, out: np.ndarray) -> None:
    """What a diff would see: runs of equal words, and the longest common subsequences."""
    n, m = same.shape
    before, after = np.zeros((n + 1, m + 1)), np.zeros((n + 1, m + 1))
    run_before, run_after = np.zeros((n + 1, m + 1)), np.zeros((n + 1, m + 1))
    for i in range(n):
        for j in range(m):
            before[i + 1, j + 1] = max(
                before[i, j + 1], before[i + 1, j], before[i, j] + same[i, j]
            )
            run_before[i + 1, j + 1] = (run_before[i, j] + 1) * same[i, j]
            k, h = n - 1 - i, m - 1 - j
            after[k, h] = max(after[k + 1, h], after[k, h + 1], after[k + 1, h + 1] + same[k, h])
            run_after[k, h] = (run_after[k + 1, h + 1] + 1) * same[k, h]
    for i in range(n):
        for j in range(m):
            lost = after[0, 0] - before[i, j] - after[i + 1, j + 1] - same[i, j]
            out[i, j, 0] = 1 / (1 + lost)
            out[i, j, 1] = same[i, j] and lost == 0
            out[i, j, 2] = np.log1p(run_before[i, j]) / 2
            out[i, j, 3] = np.log1p(run_after[i + 1, j + 1]) / 2
