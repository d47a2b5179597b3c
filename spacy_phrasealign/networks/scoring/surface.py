"""Evidence from spelling, position and tree shape, beside that from word vectors."""

import zlib
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache

import numpy as np

from ...forms import is_punctuation
from ...lang import Lexicon
from ...memo import compiled
from ...text.tree import Tree
from .types import Side

N_WORD_FEATURES = 7
N_CELL_FEATURES = 13
N_NODE_FEATURES = 9
CONTRAST_CHANNEL = 0
EQUAL_CHANNEL = 1
SAME_NUMBER_CHANNEL = 6
OTHER_NUMBER_CHANNEL = 7
CONTENT_FEATURE = 0
NEGATION_FEATURE = 1
LENGTH_FEATURE = 4

_BUCKETS = 512
# All that compiled code needs to know of a word. `grams` are bit sets of hashed letter pairs
# and triples, and `scales` one over the root of their sizes.
_WORD = np.dtype(
    [
        ("whole", np.int64),
        ("prefix", np.int64),
        ("number", np.float64),
        ("scales", np.float64, 2),
        ("grams", np.uint64, (2, _BUCKETS // 64)),
        ("kind", np.float64, 5),
    ]
)


def word_features(side: Side) -> np.ndarray:
    features = np.zeros((len(side.words), N_WORD_FEATURES), np.float32)
    features[:, :5] = _records(side)["kind"]
    features[0, 5] = features[-1, 6] = 1
    return features


def cell_features(source: Side, target: Side) -> np.ndarray:
    """(source words, target words, features). Swapping the texts transposes it."""
    features = _compare_words(_records(source), _records(target))
    features[..., CONTRAST_CHANNEL] = listed_pairs(source, target, source.lexicon.contrasts)
    return features


def listed_pairs(source: Side, target: Side, listed: Callable[[str], frozenset[str]]) -> np.ndarray:
    """(source words, target words): whether the one is listed for the other."""
    found, present = np.zeros((len(source.words), len(target.words)), bool), set(target.words)
    for i, partners in enumerate(map(listed, source.words)):
        if not partners.isdisjoint(present):
            found[i] = [other in partners for other in target.words]
    return found


def node_features(tree: Tree) -> np.ndarray:
    """The shape of each node. Labels are left out, so that any parser's trees will do."""
    return _node_shapes(tree.widths, tree.parents, tree.n_words)


def identical_nodes(source: Tree, target: Tree, cells: np.ndarray) -> np.ndarray:
    """(source nodes, target nodes): whether the two have the same words, from `cell_features`."""
    return _same_words(source.starts, source.widths, target.starts, target.widths, cells)


def equal_items(left: Sequence[Hashable], right: Sequence[Hashable]) -> np.ndarray:
    ids = {item: index for index, item in enumerate(left)}
    return np.equal.outer([ids[item] for item in left], [ids.get(item, -1) for item in right])


def _records(side: Side) -> np.ndarray:
    return np.frombuffer(b"".join(_record(word, side.lexicon) for word in side.words), _WORD)


@lru_cache(maxsize=50_000)
def _record(word: str, lexicon: Lexicon) -> bytes:
    marked = f"<{word}>"
    grams, scales = [], []
    for size in (2, 3):
        parts = (marked[start : start + size] for start in range(len(marked) - size + 1))
        bits = sum({1 << zlib.crc32(part.encode()) % _BUCKETS for part in parts})
        grams.append(np.frombuffer(bits.to_bytes(_BUCKETS // 8), np.uint64))
        scales.append(bits.bit_count() ** -0.5)
    value = lexicon.number(word)
    kind = (
        lexicon.is_content(word),
        word in lexicon.negations,
        is_punctuation(word),
        value is not None,
    )
    number, length = np.nan if value is None else value, min(len(word), 12) / 12
    fields = hash(word), hash(word[:4]), number, scales, grams, (*kind, length)
    return np.array(fields, _WORD).tobytes()


@compiled
def _compare_words(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    n, m = len(source), len(target)
    out = np.zeros((n, m, N_CELL_FEATURES), np.float32)
    for i in range(n):
        for j in range(m):
            a, b = source[i], target[j]
            out[i, j, EQUAL_CHANNEL] = a.whole == b.whole
            out[i, j, 3] = a.prefix == b.prefix
            for size in range(2):
                shared = 0
                for part in range(_BUCKETS // 64):
                    bits = a.grams[size, part] & b.grams[size, part]
                    while bits:
                        bits &= bits - np.uint64(1)
                        shared += 1
                out[i, j, 4 + size] = shared * a.scales[size] * b.scales[size]
            out[i, j, SAME_NUMBER_CHANNEL] = a.number == b.number
            out[i, j, OTHER_NUMBER_CHANNEL] = a.number < b.number or a.number > b.number
            out[i, j, 8] = abs((i + 0.5) / n - (j + 0.5) / m)
    _add_sequence_features(out[..., EQUAL_CHANNEL], out)
    return out


@compiled
def _add_sequence_features(same: np.ndarray, out: np.ndarray) -> None:
    """What a diff would see: how unique a match is, runs, and longest common subsequences."""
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
            out[i, j, 9] = 1 / (1 + lost)
            if same[i, j]:
                out[i, j, 2] = 1 / np.sqrt(same[i].sum() * same[:, j].sum())
                out[i, j, 10] = lost == 0
            if run_before[i, j] or run_after[i + 1, j + 1]:
                out[i, j, 11] = np.log1p(run_before[i, j]) / 2
                out[i, j, 12] = np.log1p(run_after[i + 1, j + 1]) / 2


@compiled
def _node_shapes(widths: np.ndarray, parents: np.ndarray, n_words: int) -> np.ndarray:
    heights = np.zeros(len(parents), np.int64)
    for node, parent in enumerate(parents):
        if parent >= 0:
            heights[parent] = max(heights[parent], heights[node] + 1)
    out = np.zeros((len(parents), N_NODE_FEATURES), np.float32)
    root = 0
    for node in range(len(parents) - 1, -1, -1):
        root = node if parents[node] < 0 else root
        width, flat, under_root = widths[node], heights[root] <= 2, parents[node] == root
        row = out[node]
        row[0], row[1], row[2] = np.log(width) / 2, width == 1, width == 2
        row[3], row[4] = np.log1p(heights[node]) / 2, width / n_words
        row[5], row[6], row[7], row[8] = node == root, under_root, flat, flat and under_root
    return out


@compiled
def _same_words(
    starts: np.ndarray,
    widths: np.ndarray,
    other_starts: np.ndarray,
    other_widths: np.ndarray,
    cells: np.ndarray,
) -> np.ndarray:
    same = widths.reshape(-1, 1) == other_widths
    for u, v in np.argwhere(same):
        for offset in range(widths[u]):
            if not cells[starts[u] + offset, other_starts[v] + offset, EQUAL_CHANNEL]:
                same[u, v] = False
                break
    return same
