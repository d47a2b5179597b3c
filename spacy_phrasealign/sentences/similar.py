"""Which sentences of two documents look most alike, by their word vectors and their rare words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, product
from typing import Any, NamedTuple

import numpy as np

from ..text.ranges import Link

_ROWS_AT_ONCE = 512
_CANDIDATES = 4
_FUNCTION_WORD_WEIGHT = 0.15
# A further partner is a sentence's best and this similar, or explains this many more words.
_MIN_FURTHER, _MIN_UNEXPLAINED = 0.15, 3
# A sentence with one clear partner tells where its neighbours' partners lie.
_ANCHOR_SIMILARITY, _ANCHOR_LEAD = 0.5, 0.05
# Distance costs so little that it settles only between sentences that are as good as equal.
_POSITION_WEIGHT, _HALF_COST_DISTANCE = 0.05, 3


class Encoded(NamedTuple):
    """A sentence's words, which of them are content words, and a vector for each."""

    words: Sequence[str]
    is_content: Sequence[bool]
    vectors: np.ndarray


def likely_couples(
    source: Sequence[Encoded], target: Sequence[Encoded], same_language: bool = True
) -> list[Link]:
    """The surest first: one to one, and then the rest of what was split or merged."""
    left, right = _summaries(source, target)
    least = _MIN_FURTHER / (1 if same_language else 2)  # half of a similarity is shared words
    ranked = sorted({*_nearest(left, right), *((s, i, j) for s, j, i in _nearest(right, left))})
    # Of each sentence, the content words that no partner has so far.
    old, new = ([set(compress(own.words, own.is_content)) for own in t] for t in (source, target))
    taken: set[Link] = set()  # a side, and a sentence of it
    couples: dict[Link, None] = {}
    best = {(side, own[1 + side]): own for own in ranked for side in (0, 1)}
    for is_further, (similarity, i, j) in product((False, True), reversed(ranked)):
        if is_further:
            is_best = (similarity, i, j) in (best[0, i], best[1, j]) and similarity > least
            wanted = is_best or len(old[i] & new[j]) >= _MIN_UNEXPLAINED
        else:
            wanted = taken.isdisjoint(enumerate((i, j)))
        if wanted:
            couples[i, j] = None
            taken.update(enumerate((i, j)))
            old[i], new[j] = old[i] - new[j], new[j] - old[i]
    return list(couples)


class _Summaries(NamedTuple):
    """A row of length 1 for each sentence: its mean vector, and its words in a sparse matrix."""

    vectors: np.ndarray
    words: Any


def _summaries(*texts: Sequence[Encoded]) -> Iterator[_Summaries]:
    from scipy.sparse import csr_array  # slow to import, and two sentences need none

    every = [sentence for text in texts for sentence in text]
    counts = Counter(word for sentence in every for word in sentence.words)
    columns = {word: n for n, word in enumerate(counts)}
    centre = sum(own.vectors.sum(0, dtype=np.float32) for own in every) / counts.total()
    for text in texts:
        means, cells = [], []
        for row, (words, is_content, vectors) in enumerate(text):
            rarity = 1 / (1 + np.log([counts[word] for word in words], dtype=np.float32) / 2)
            weights = rarity * np.where(is_content, 1, _FUNCTION_WORD_WEIGHT).astype(np.float32)
            means.append(weights @ _unit(vectors - centre))
            held = dict(zip(map(columns.get, words), weights, strict=True))
            lengths = _unit(np.array([*held.values()]))
            cells += [(row, *cell) for cell in zip(held, lengths, strict=True)]
        rows, places, values = zip(*cells, strict=True)
        matrix = csr_array((values, (rows, places)), (len(text), len(columns)))
        yield _Summaries(_unit(np.stack(means)), matrix)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)


def _similarities(own: _Summaries, other: _Summaries) -> Iterator[tuple[int, np.ndarray]]:
    for start in range(0, len(own.vectors), _ROWS_AT_ONCE):
        vectors, words = (part[start : start + _ROWS_AT_ONCE] for part in own)
        yield start, (vectors @ other.vectors.T + (words @ other.words.T).toarray()) / 2


def _nearest(own: _Summaries, other: _Summaries) -> Iterator[tuple[float, int, int]]:
    """Each sentence's best few partners, less the cost of lying far from its neighbours'."""
    anchors, size = [(-1, -1)], len(other.vectors)
    for start, rows in _similarities(own, other):
        best = rows.max(1)
        clear = (best > _ANCHOR_SIMILARITY) & ((rows > best[:, None] - _ANCHOR_LEAD).sum(1) == 1)
        anchors += zip(np.flatnonzero(clear) + start, rows.argmax(1)[clear], strict=True)
    here, there = np.array([*anchors, (len(own.vectors), size)]).T
    for start, rows in _similarities(own, other):
        expected = np.interp(np.arange(len(rows)) + start, here, there)
        distance = np.abs(expected[:, None] - np.arange(size))
        rows -= _POSITION_WEIGHT * distance / (distance + _HALF_COST_DISTANCE)
        for n, row in enumerate(rows):
            best = np.argpartition(-row, min(_CANDIDATES, size) - 1)[:_CANDIDATES].tolist()
            yield from ((float(row[partner]), start + n, partner) for partner in best)
