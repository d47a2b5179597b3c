"""Maximum-weight bipartite matching, callable from compiled code as SciPy's is not."""

import numpy as np

from ..memo import compiled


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
