"""The constituency tree that both sides of an alignment have."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..errors import TreeError

Bracket = tuple[int, int, str]


@dataclass(frozen=True, eq=False)
class Tree:
    """A forest over words, with its nodes numbered in post-order.

    Node i covers the words `starts[i]:ends[i]`. Every word is a leaf. A root, usually a
    sentence, has the parent -1. A word that is no phrase by itself has the label "".
    """

    starts: np.ndarray
    ends: np.ndarray
    parents: np.ndarray
    labels: tuple[str, ...]

    @classmethod
    def from_brackets(
        cls, n_words: int, brackets: Iterable[Bracket], *, keep_unary: bool = False
    ) -> "Tree":
        """Build a tree. Of brackets with the same extent, the first is the outermost.

        A unary chain becomes one node with its outermost label, unless `keep_unary`.
        """
        ordered = sorted(brackets, key=lambda b: (b[0], -b[1]))
        for start, end, _ in ordered:
            if not 0 <= start < end <= n_words:
                raise TreeError(f"The span {start}:{end} does not lie within {n_words} words.")
        if crossing := find_crossing(ordered):
            first, second = crossing
            raise TreeError(f"The spans {first} and {second} cross. Remove one of them.")
        if not keep_unary:
            ordered = [b for i, b in enumerate(ordered) if not i or ordered[i - 1][:2] != b[:2]]
        labelled = {start for start, end, _ in ordered if end - start == 1}
        ordered += [(i, i + 1, "") for i in range(n_words) if i not in labelled]
        nodes = sorted(reversed(ordered), key=lambda b: (b[1], -b[0]))
        parents = np.full(len(nodes), -1, dtype=np.int64)
        orphans: list[int] = []
        for index, (start, _, _) in enumerate(nodes):
            while orphans and nodes[orphans[-1]][0] >= start:
                parents[orphans.pop()] = index
            orphans.append(index)
        extents = np.array([node[:2] for node in nodes], dtype=np.int64).reshape(-1, 2)
        return cls(extents[:, 0], extents[:, 1], parents, tuple(node[2] for node in nodes))

    def __len__(self) -> int:
        return len(self.parents)

    @property
    def n_words(self) -> int:
        return int(self.ends[-1]) if len(self) else 0

    @cached_property
    def widths(self) -> np.ndarray:
        return self.ends - self.starts

    @cached_property
    def roots(self) -> np.ndarray:
        return np.flatnonzero(self.parents < 0)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of nodes in each subtree."""
        return np.arange(1, len(self) + 1) - np.searchsorted(self.ends, self.starts, side="right")

    def brackets(self) -> list[Bracket]:
        """Every node but the bare words, in text order, outer first."""
        nodes = zip(self.starts.tolist(), self.ends.tolist(), self.labels, strict=True)
        kept = [node for node in nodes if node[2] or node[1] - node[0] > 1]
        return sorted(reversed(kept), key=lambda b: (b[0], -b[1]))

    def select(self, ranges: Sequence[tuple[int, int]]) -> "Tree":
        """The forest of the nodes inside the given word ranges."""
        nodes, shifts, length = [], [], 0
        for start, end in ranges:
            ending_inside = np.arange(*np.searchsorted(self.ends, [start, end], side="right"))
            nodes.append(ending_inside[self.starts[ending_inside] >= start])
            shifts.append(np.full(len(nodes[-1]), length - start))
            length += end - start
        kept, shift = np.concatenate(nodes), np.concatenate(shifts)
        number = {old: new for new, old in enumerate(kept.tolist())}
        parents = np.array([number.get(p, -1) for p in self.parents[kept].tolist()], np.int64)
        labels = tuple(self.labels[node] for node in kept.tolist())
        return Tree(self.starts[kept] + shift, self.ends[kept] + shift, parents, labels)


def with_roots(bounds: Sequence[int], brackets: Sequence[Bracket]) -> list[Bracket]:
    """The brackets, and an "S" over each sentence that they leave open."""
    inside = np.zeros(bounds[-1] + 1, bool)
    for start, end, _ in brackets:
        inside[start + 1 : end] = True
    extents = {bracket[:2] for bracket in brackets}
    open_ranges = pairwise(bound for bound in bounds if not inside[bound])
    return [*brackets, *((a, b, "S") for a, b in open_ranges if (a, b) not in extents)]


def find_crossing(brackets: Iterable[Bracket]) -> tuple[Bracket, Bracket] | None:
    """Two brackets that overlap without one holding the other, if there are any."""
    around: list[Bracket] = []
    for bracket in sorted(brackets, key=lambda b: (b[0], -b[1])):
        while around and around[-1][1] <= bracket[0]:
            around.pop()
        if around and around[-1][1] < bracket[1]:
            return around[-1], bracket
        around.append(bracket)
    return None


def chains_by_links(
    source: Tree, target: Tree, links: Iterable[tuple[int, int]]
) -> list[tuple[list[int], list[int]]]:
    """The node pairs with a link inside and none across their border.

    Each item is a chain of source nodes and one of target nodes, smallest first, that all
    hold the very same links. Any node of the one pairs with any node of the other.
    """
    ordered = np.array(sorted(set(links)), dtype=np.int64).reshape(-1, 2)
    chains: list[dict[frozenset[int], list[int]]] = [{}, {}]
    for side, tree in enumerate((source, target)):
        order = np.argsort(ordered[:, side])
        bounds = np.searchsorted(ordered[order, side], [tree.starts, tree.ends])
        for node, (first, last) in enumerate(bounds.T.tolist()):
            if first < last:
                chains[side].setdefault(frozenset(order[first:last].tolist()), []).append(node)
    return [(nodes, chains[1][held]) for held, nodes in chains[0].items() if held in chains[1]]
