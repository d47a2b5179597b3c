"""Constrained tree edit distance (Zhang 1996), compiled, as a maximisation of gains.

With `w[u,v] = 2*null - cost(u,v)`, the gain of pairing two nodes over leaving both null:

    F[u,v] = max(best matching of the children by T, F[child of u, v], F[u, child of v])
    T[u,v] = max(F[u,v] + max(w[u,v], 0), T[child of u, v], T[u, child of v])

and the distance is `null * (|S| + |T|) - T[roots]`. Unlike Appendix B of Arase and Tsujii
(2020), `max(w, 0)` lets two parents stay null while their children are matched, which the
optimum of their Definition 3.1 can require.
"""

import numpy as np
from numba import njit

from ...memo import compiled

# A backpointer is 0 for the first term above, child + 1 for a step down in the source,
# and -(child + 1) for a step down in the target. Ties go to the earliest term.
_TREE, _FOREST = 0, 1

Tables = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # T, backpointers, both `_children`
Scratch = tuple[np.ndarray, np.ndarray, np.ndarray]  # the arrays that `best_assignment` takes


class CompiledMapping:
    """The best mappings between all subtrees of two forests, given as post-order parents."""

    def __init__(self, source_parents: np.ndarray, target_parents: np.ndarray, gains: np.ndarray):
        if gains.shape != (len(source_parents), len(target_parents)):
            raise ValueError(f"Gains of shape {gains.shape} do not fit these trees.")
        self._gains = np.ascontiguousarray(gains, dtype=np.float64)
        self.pairs, self._tables = _solve(source_parents, target_parents, self._gains)

    @property
    def subtree_gains(self) -> np.ndarray:
        return self._tables[0][:-1, :-1]

    def subtree_pairs(self, source_node: int, target_node: int) -> np.ndarray:
        return _trace(source_node, target_node, self._gains, self._tables)


@compiled
def _children(parents: np.ndarray) -> np.ndarray:
    """Offsets, then children: those of u are `out[out[u]:out[u + 1]]`.

    One more node, the last, is the parent of all roots.
    """
    n = len(parents)
    out = np.zeros(2 * n + 2, np.int64)
    for node in range(n):
        if not (parents[node] == -1 or node < parents[node] < n):
            raise ValueError("Nodes must be numbered in post-order, with -1 above a root.")
        out[parents[node] if parents[node] >= 0 else n] += 1
    out[0] += n + 2
    for node in range(1, n + 2):
        out[node] += out[node - 1]
    for node in range(n - 1, -1, -1):
        parent = parents[node] if parents[node] >= 0 else n
        out[parent] -= 1
        out[out[parent]] = node
    return out


@compiled
def _scratch(source: np.ndarray, target: np.ndarray) -> Scratch:
    a = np.diff(source[: source[0]]).max()
    b = np.diff(target[: target[0]]).max()
    size = max(a, b) + 1
    return np.empty((min(a, b), size)), np.empty((3, size)), np.empty((3, size), np.int64)


@compiled
def _match_children(u: int, v: int, tables: Tables, scratch: Scratch) -> float:
    """Solve the assignment, with the side that has fewer children as its rows."""
    best, _, source, target = tables
    weights, reals, integers = scratch
    a, b = source[u + 1] - source[u], target[v + 1] - target[v]
    for i in range(a):
        for j in range(b):
            value = best[source[source[u] + i], target[target[v] + j]]
            if a <= b:
                weights[i, j] = value
            else:
                weights[j, i] = value
    return best_assignment(weights, min(a, b), max(a, b), reals, integers)


@njit(inline="always")
def _match_few(
    best: np.ndarray,
    few: np.ndarray,
    start: int,
    end: int,
    many: np.ndarray,
    first: int,
    last: int,
    swapped: bool,
) -> float:
    """The weight of the best matching of up to three children, p, q and r, with any number.

    One pass keeps the best weight for each subset of the three. No weight is negative.
    """
    p = q = r = pq = pr = qr = pqr = 0.0
    one, two, three = few[start], few[min(start + 1, end - 1)], few[end - 1]
    for k in range(first, last):
        other = many[k]
        x = best[other, one] if swapped else best[one, other]
        y = (best[other, two] if swapped else best[two, other]) * (end - start > 1)
        z = (best[other, three] if swapped else best[three, other]) * (end - start > 2)
        pqr = max(pqr, qr + x, pr + y, pq + z)
        pq, pr, qr = max(pq, q + x, p + y), max(pr, r + x, p + z), max(qr, r + y, q + z)
        p, q, r = max(p, x), max(q, y), max(r, z)
    return pqr


@compiled
def _solve(
    source_parents: np.ndarray, target_parents: np.ndarray, gains: np.ndarray
) -> tuple[np.ndarray, Tables]:
    n, m = gains.shape
    source, target = _children(source_parents), _children(target_parents)
    best = np.empty((n + 1, m + 1))
    forest = np.empty((n + 1, m + 1))
    back = np.empty((2, n + 1, m + 1), np.int32)
    tables, scratch = (best, back, source, target), _scratch(source, target)
    for u in range(n + 1):
        a0, a1 = source[u], source[u + 1]
        for v in range(m + 1):
            b0, b1 = target[v], target[v + 1]
            value, pointer = 0.0, 0
            if a1 > a0 and b1 > b0:
                if a1 - a0 == 2 and b1 - b0 == 2:  # by far the commonest case
                    p, q, r, s = source[a0], source[a0 + 1], target[b0], target[b0 + 1]
                    value = max(best[p, r] + best[q, s], best[p, s] + best[q, r])
                elif a1 - a0 <= 3:
                    value = _match_few(best, source, a0, a1, target, b0, b1, False)
                elif b1 - b0 <= 3:
                    value = _match_few(best, target, b0, b1, source, a0, a1, True)
                else:
                    value = _match_children(u, v, tables, scratch)
                for k in range(a0, a1):
                    if forest[source[k], v] > value:
                        value, pointer = forest[source[k], v], source[k] + 1
                for k in range(b0, b1):
                    if forest[u, target[k]] > value:
                        value, pointer = forest[u, target[k]], -target[k] - 1
            forest[u, v], back[_FOREST, u, v] = value, pointer
            if u < n and v < m and gains[u, v] > 0:
                if gains[u, v] == np.inf:
                    raise ValueError("Gains must be finite.")
                value += gains[u, v]
            pointer = 0
            for k in range(a0, a1):
                if best[source[k], v] > value:
                    value, pointer = best[source[k], v], source[k] + 1
            for k in range(b0, b1):
                if best[u, target[k]] > value:
                    value, pointer = best[u, target[k]], -target[k] - 1
            best[u, v], back[_TREE, u, v] = value, pointer
    return _trace(n, m, gains, tables), tables


@compiled
def _trace(u: int, v: int, gains: np.ndarray, tables: Tables) -> np.ndarray:
    best, back, source, target = tables
    n, m = gains.shape
    _, _, integers = scratch = _scratch(source, target)
    pairs = np.empty((min(n, m), 2), np.int64)
    count = 0
    todo = [(u, v)]
    while todo:
        u, v = todo.pop()
        if best[u, v] <= 0:
            continue
        for table in (_TREE, _FOREST):
            while back[table, u, v] != 0:
                pointer = back[table, u, v]
                u, v = (pointer - 1, v) if pointer > 0 else (u, -pointer - 1)
            if table == _TREE and u < n and v < m and gains[u, v] > 0:
                pairs[count, 0], pairs[count, 1] = u, v
                count += 1
        a, b = source[u + 1] - source[u], target[v + 1] - target[v]
        if a and b:
            _match_children(u, v, tables, scratch)
            for column in range(max(a, b)):
                row = integers[0, column + 1] - 1
                if row >= 0:
                    i, j = (row, column) if a <= b else (column, row)
                    todo.append((source[source[u] + i], target[target[v] + j]))
    return pairs[:count]


@compiled
def best_assignment(
    weights: np.ndarray, rows: int, columns: int, reals: np.ndarray, integers: np.ndarray
) -> float:
    """The Hungarian method on `weights[:rows, :columns]`, for rows <= columns.

    `reals` and `integers` are scratch space of shape (3, columns + 1) at least. Afterwards
    `integers[0, j + 1] - 1` is the row of column j, or -1. Returns the total weight.
    """
    row_price, column_price, slack = 0, 1, 2
    owner, came_from, visited = 0, 1, 2
    for j in range(columns + 1):
        reals[row_price, j] = reals[column_price, j] = 0.0
        integers[owner, j] = 0
    for row in range(1, rows + 1):
        integers[owner, 0] = row
        current = 0
        for j in range(columns + 1):
            reals[slack, j] = np.inf
            integers[visited, j] = 0
        while integers[owner, current] != 0:
            integers[visited, current] = 1
            i = integers[owner, current]
            step, nearest = np.inf, 0
            for j in range(1, columns + 1):
                if not integers[visited, j]:
                    cost = -weights[i - 1, j - 1] - reals[row_price, i] - reals[column_price, j]
                    if cost < reals[slack, j]:
                        reals[slack, j] = cost
                        integers[came_from, j] = current
                    if reals[slack, j] < step:
                        step, nearest = reals[slack, j], j
            for j in range(columns + 1):
                if integers[visited, j]:
                    reals[row_price, integers[owner, j]] += step
                    reals[column_price, j] -= step
                else:
                    reals[slack, j] -= step
            current = nearest
        while current != 0:
            previous = integers[came_from, current]
            integers[owner, current] = integers[owner, previous]
            current = previous
    total = 0.0
    for j in range(1, columns + 1):
        if integers[owner, j]:
            total += weights[integers[owner, j] - 1, j - 1]
    return total
