"""The best tree in a chart of span scores."""

from collections.abc import Sequence

import numpy as np

from ...memo import compiled
from ...text.tree import Bracket


def best_brackets(gains: np.ndarray, label_ids: np.ndarray, labels: Sequence[str]) -> list[Bracket]:
    """The non-crossing spans with the highest total gain, the whole sentence among them.

    Cell [i, j] of both charts is about words i to j inclusive: the gain of its best
    label over no label, and that label. "S::VP" is a unary chain, as in benepar.
    """
    spans = _best_spans(np.ascontiguousarray(gains, dtype=np.float32))
    return [
        (first, last + 1, label)
        for first, last in spans.tolist()
        for label in labels[label_ids[first, last]].split("::")
    ]


@compiled
def _best_spans(gains: np.ndarray) -> np.ndarray:
    n = len(gains)
    best = np.zeros((n, n))
    splits = np.zeros((n, n), np.int64)
    for width in range(n):
        for first in range(n - width):
            last = first + width
            splits[first, last] = first
            for split in range(first, last):
                total = best[first, split] + best[split + 1, last]
                if total > best[first, last]:
                    best[first, last], splits[first, last] = total, split
            best[first, last] += max(gains[first, last], 0.0)
    spans = np.empty((2 * n, 2), np.int64)
    count = 0
    todo = [(0, n - 1)]
    while todo:
        first, last = todo.pop()
        if gains[first, last] > 0 or count == 0:
            spans[count, 0], spans[count, 1] = first, last
            count += 1
        if first < last:
            todo.append((splits[first, last] + 1, last))
            todo.append((first, splits[first, last]))
    return spans[:count]
