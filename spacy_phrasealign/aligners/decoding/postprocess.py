"""Non-compositional pairs, added to a tree mapping where both nodes are still free."""

from typing import Protocol

import numpy as np

from ...text.tree import Tree


class TreeMapping(Protocol):
    """The outcome of CTED: the best pairs, and the best pairs of any two subtrees."""

    @property
    def pairs(self) -> np.ndarray: ...

    @property
    def subtree_gains(self) -> np.ndarray: ...

    def subtree_pairs(self, source_node: int, target_node: int) -> np.ndarray: ...


def add_subtrees(mapping: TreeMapping, source: Tree, target: Tree, null_cost: float) -> np.ndarray:
    """Algorithm 3.1 of Arase and Tsujii (2020). Returns the added pairs."""
    trees = (source, target)
    taken = _taken(mapping.pairs, len(source), len(target))
    # D[u,v] - D[u,null] for a source node u, and likewise from the target's side.
    excess = (
        null_cost * target.sizes - mapping.subtree_gains,
        null_cost * source.sizes - mapping.subtree_gains.T,
    )
    lowest = [table.min(1) for table in excess]
    nulls = sorted(
        (-trees[side].widths[node], side, -node)
        for side in (0, 1)
        for node in np.flatnonzero(~taken[side] & (lowest[side] <= 0)).tolist()
    )
    added = [np.empty((0, 2), np.int64)]
    for _, side, negated in nulls:
        node = -negated
        for other in np.flatnonzero(excess[side][node] == lowest[side][node]).tolist():
            if taken[side][node]:
                break
            pairs = mapping.subtree_pairs(*((other, node) if side else (node, other)))
            if not (taken[0][pairs[:, 0]].any() or taken[1][pairs[:, 1]].any()):
                taken[0][pairs[:, 0]] = taken[1][pairs[:, 1]] = True
                added.append(pairs)
    return np.concatenate(added)


def add_greedily(pairs: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Every pair of free nodes that gains something, best first. Returns the added pairs."""
    source_taken, target_taken = _taken(pairs, *gains.shape)
    candidates = np.argwhere((gains > 0) & ~source_taken[:, None] & ~target_taken)
    order = np.argsort(-gains[candidates[:, 0], candidates[:, 1]], kind="stable")
    added = []
    for u, v in candidates[order].tolist():
        if not (source_taken[u] or target_taken[v]):
            source_taken[u] = target_taken[v] = True
            added.append((u, v))
    return np.array(added, dtype=np.int64).reshape(-1, 2)


def _taken(pairs: np.ndarray, n: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    source, target = np.zeros(n, bool), np.zeros(m, bool)
    source[pairs[:, 0]] = target[pairs[:, 1]] = True
    return source, target
