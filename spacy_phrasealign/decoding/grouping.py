"""Find the groups of sentences that correspond in two documents.

Sentence vectors and rare words propose a few partners for each sentence. They are joined, best
first, as long as they explain words on both sides that nothing has explained yet. That
finds splits, merges and moved clauses, in any order, and leaves the rest alone.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, pairwise, product
from typing import NamedTuple

import numpy as np

_ROWS_AT_ONCE = 512
_MAX_GROUP_CELLS = 140 * 140  # word pairs that are scored at once

# A word's weight falls with the log of its count, and is halved once it is common.
_FUNCTION_WORD_WEIGHT = 0.15
_WEIGHT_LOST_BY_LOG_COUNT = 0.1
_COMMON_SHARE, _MIN_COMMON_COUNT = 0.01, 20

# Proposing partners. A word is rare if few sentences of either text have it.
_CANDIDATES = 4
_MAX_RARE_SENTENCES = 8
# A sentence with one clear partner tells where its neighbours' partners lie.
_ANCHOR_COSINE, _ANCHOR_LEAD = 0.7, 0.05
# Distance costs so little that it settles only between sentences that are as good as equal.
_POSITION_WEIGHT, _HALF_COST_DISTANCE = 0.02, 5

# Choosing. Word cosines are stretched from this range to 0..1: below it lie unrelated words.
_COSINE_RANGE = (0.25, 0.75)
_OUTDO_FACTOR = 1.5  # a match is news by as much as it exceeds this many times the last
# A partner must explain this share of one sentence and about as much of the other,
# or this many words' worth in both.
_MIN_SHARE, _MAX_IMBALANCE = 0.2, 2.5
_MIN_WORDS = 3.0


class Passage(NamedTuple):
    """A document's words, which are content words, their vectors, and its sentence bounds."""

    words: tuple[str, ...]
    is_content: np.ndarray
    vectors: np.ndarray
    bounds: np.ndarray


Group = tuple[list[int], list[int]]


class _Sentences:
    def __init__(self, passage: Passage, centre: np.ndarray, frequency: Counter[str]):
        self.passage, self.centre = passage, centre
        self.slices = [slice(a, b) for a, b in pairwise(passage.bounds.tolist())]
        counts = np.array([frequency[word] for word in passage.words])
        common = max(_COMMON_SHARE * frequency.total(), _MIN_COMMON_COUNT)
        rarity = 1 / (1 + _WEIGHT_LOST_BY_LOG_COUNT * np.log(counts) + counts / common)
        weights = (np.where(passage.is_content, 1.0, _FUNCTION_WORD_WEIGHT) * rarity).astype(
            np.float32
        )
        self.weights = [weights[part] for part in self.slices]
        self.explained = [np.zeros_like(part) for part in self.weights]
        self.summaries = _unit(np.stack([w @ self.units(n) for n, w in enumerate(self.weights)]))

    def __len__(self) -> int:
        return len(self.slices)

    def units(self, number: int) -> np.ndarray:
        return _unit(self.passage.vectors[self.slices[number]].astype(np.float32) - self.centre)

    def news(self, number: int, matches: np.ndarray) -> tuple[float, float]:
        """How much these matches add: in words, and as a share of the sentence."""
        gains = (matches - self.explained[number] * _OUTDO_FACTOR).clip(min=0)
        added = float(self.weights[number] @ gains)
        return added, added / float(self.weights[number].sum())


@dataclass(eq=False)
class _Candidate:
    numbers: tuple[int, int]
    matches: tuple[np.ndarray, np.ndarray]  # each word's best match in the other sentence
    similarity: float


def group_sentences(
    source: Passage, target: Passage, beside: Iterable[tuple[int, int]] = ()
) -> list[Group]:
    """Groups of source and target sentence numbers, each of a size that can be scored.

    Where sentences chain into something larger, groups share a sentence, the surer first.
    `beside`: sentences that lie next to the same sentence, which was left out of both passages.
    """
    frequency = Counter(source.words + target.words)
    total = sum(passage.vectors.sum(0, dtype=np.float32) for passage in (source, target))
    centre = np.asarray(total / frequency.total(), np.float32)
    sides = _Sentences(source, centre, frequency), _Sentences(target, centre, frequency)
    expected = _expected_positions(*sides)
    proposed = set(_nearest(*sides, expected))
    proposed |= {(i, j) for j, i in _nearest(*sides[::-1], _expected_positions(*sides[::-1]))}
    proposed |= set(_sharing_rare_words(*sides))
    candidates = [_compare(sides, numbers) for numbers in sorted(proposed)]
    edges = list(_choose(sides, candidates, expected))
    return _join(sides, [*edges, *_leftovers(sides, edges, beside)])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)


def _similarities(own: _Sentences, other: _Sentences) -> Iterator[tuple[int, np.ndarray]]:
    for start in range(0, len(own), _ROWS_AT_ONCE):
        yield start, own.summaries[start : start + _ROWS_AT_ONCE] @ other.summaries.T


def _expected_positions(own: _Sentences, other: _Sentences) -> np.ndarray:
    """Where each sentence would lie in the other text, going by its unambiguous neighbours."""
    anchors = [(-1, -1)]
    for start, rows in _similarities(own, other):
        best = rows.max(1)
        clear = (best > _ANCHOR_COSINE) & ((rows > best[:, None] - _ANCHOR_LEAD).sum(1) == 1)
        anchors += zip(np.flatnonzero(clear) + start, rows.argmax(1)[clear], strict=True)
    here, there = np.array([*anchors, (len(own), len(other))]).T
    return np.interp(np.arange(len(own)), here, there)


def _distance_penalty(distance: np.ndarray) -> np.ndarray:
    return _POSITION_WEIGHT * np.abs(distance) / (np.abs(distance) + _HALF_COST_DISTANCE)


def _nearest(own: _Sentences, other: _Sentences, expected: np.ndarray) -> Iterator[tuple[int, int]]:
    count = min(_CANDIDATES, len(other))
    for start, rows in _similarities(own, other):
        rows -= _distance_penalty(expected[start : start + len(rows), None] - np.arange(len(other)))
        best = np.argpartition(-rows, count - 1, axis=1)[:, :count]
        for number, (partners, first) in enumerate(zip(best, rows.argmax(1), strict=True), start):
            # The neighbours of the best partner are where the rest of a split sentence lies.
            beside = range(max(first - 1, 0), min(first + 2, len(other)))
            yield from ((number, int(partner)) for partner in (*partners, *beside))


def _sharing_rare_words(source: _Sentences, target: _Sentences) -> Iterator[tuple[int, int]]:
    """Partners that a long sentence's vector would hide: it averages over all of its clauses."""
    holders: dict[str, tuple[set[int], set[int]]] = {}
    for side, sentences in enumerate((source, target)):
        for number, part in enumerate(sentences.slices):
            for word in compress(sentences.passage.words[part], sentences.passage.is_content[part]):
                holders.setdefault(word, (set(), set()))[side].add(number)
    shared: defaultdict[tuple[int, int], float] = defaultdict(float)
    for left, right in holders.values():
        if max(len(left), len(right)) <= _MAX_RARE_SENTENCES:
            for edge in product(left, right):
                shared[edge] += 1 / max(len(left), len(right))
    kept: Counter[tuple[int, int]] = Counter()
    for edge in sorted(shared, key=lambda edge: (-shared[edge], edge)):
        if min(kept[end] for end in enumerate(edge)) < _CANDIDATES:
            kept.update(enumerate(edge))
            yield edge


def _compare(sides: tuple[_Sentences, _Sentences], numbers: tuple[int, int]) -> _Candidate:
    low, high = _COSINE_RANGE
    cosines = sides[0].units(numbers[0]) @ sides[1].units(numbers[1]).T
    stretched = ((cosines - low) / (high - low)).clip(0, 1)
    similarity = sides[0].summaries[numbers[0]] @ sides[1].summaries[numbers[1]]
    return _Candidate(numbers, (stretched.max(1), stretched.max(0)), float(similarity))


def _choose(
    sides: tuple[_Sentences, _Sentences], candidates: list[_Candidate], expected: np.ndarray
) -> Iterator[tuple[int, int]]:
    def worth(candidate: _Candidate) -> float:
        (a, share_a), (b, share_b) = map(
            _Sentences.news, sides, candidate.numbers, candidate.matches
        )
        balanced = max(a, b) + 1e-3 <= _MAX_IMBALANCE * (min(a, b) + 1e-3)
        enough = balanced and max(share_a, share_b) >= _MIN_SHARE
        if not (enough or min(a, b) >= _MIN_WORDS):
            return -np.inf
        i, j = candidate.numbers
        terms = share_a, share_b, candidate.similarity
        return sum(terms) - len(terms) * float(_distance_penalty(expected[i] - j))

    # Worth only falls as words get explained, so a stale entry is simply put back.
    queue = sorted((-worth(candidate), n) for n, candidate in enumerate(candidates))
    while queue and queue[0][0] < np.inf:
        stored, number = heapq.heappop(queue)
        candidate = candidates[number]
        if (current := -worth(candidate)) > stored:
            heapq.heappush(queue, (current, number))
            continue
        for side, sentence, matches in zip(
            sides, candidate.numbers, candidate.matches, strict=True
        ):
            side.explained[sentence] = np.maximum(side.explained[sentence], matches)
        yield candidate.numbers


def _leftovers(
    sides: tuple[_Sentences, _Sentences],
    edges: list[tuple[int, int]],
    beside: Iterable[tuple[int, int]],
) -> Iterator[tuple[int, int]]:
    """Free sentences whose neighbours correspond. They may be reworded past recognition."""
    ends = len(sides[0]), len(sides[1])
    taken = [{edge[side] for edge in edges} for side in (0, 1)]
    anchors = {(-1, -1), *edges, ends}
    near = {(i + step, j + step) for i, j in anchors for step in (-1, 1)}.union(beside)
    similarity = {
        (i, j): float(sides[0].summaries[i] @ sides[1].summaries[j])
        for i, j in sorted(near)
        if 0 <= i < ends[0] and 0 <= j < ends[1]
    }
    for i, j in sorted(similarity, key=similarity.__getitem__, reverse=True):
        if i not in taken[0] and j not in taken[1] and similarity[i, j] > 0:
            taken[0].add(i)
            taken[1].add(j)
            yield i, j


def _join(sides: tuple[_Sentences, _Sentences], edges: list[tuple[int, int]]) -> list[Group]:
    groups: dict[int, Group] = {}
    homes: list[dict[int, int]] = [{}, {}]
    for number, edge in enumerate(edges):
        touched = {homes[side][edge[side]] for side in (0, 1) if edge[side] in homes[side]}
        left, right = (
            sorted({edge[side], *(n for key in touched for n in groups[key][side])})
            for side in (0, 1)
        )
        n, m = (
            sum(len(s.weights[k]) for k in own) for s, own in zip(sides, (left, right), strict=True)
        )
        if n * m > _MAX_GROUP_CELLS:
            touched, left, right = set(), [edge[0]], [edge[1]]
        key = min(touched, default=number)
        for other in touched - {key}:
            del groups[other]
        groups[key] = left, right
        for home, members in zip(homes, (left, right), strict=True):
            home.update({k: key for k in members if k not in home or home[k] in touched})
    return list(groups.values())
