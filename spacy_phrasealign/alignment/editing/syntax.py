"""What a sentence's tree says of the borders of an edit."""

from collections.abc import Mapping
from math import log1p

from ..rows import Range

_LABELS = ("N", "V", "P", "S")  # by their first letter


class Syntax:
    """`labels` are those of the sentence's nodes, by their terms."""

    def __init__(self, sentence: Range, labels: Mapping[Range, str]):
        self._labels = {sentence: "S", **labels}
        self._nodes = sorted(self._labels, key=lambda node: node[1] - node[0])
        self._phrases = [(start, end) for start, end in self._nodes if end - start > 1]

    def label_across(self, place: int) -> str:
        """Of the smallest phrase that holds the terms before and after a place."""
        return self._labels[self._above(place - 1, place + 1)]

    def of_range(self, start: int, end: int) -> list[float]:
        phrases, above = self._phrases, self._above(start, end)
        crossing = [(a, b) for a, b in phrases if a < start < b < end or start < a < end < b]
        inner = sum(start < a < end or start < b < end for a, b in phrases)
        return [
            end - start > 1 and (start, end) in self._labels,
            log1p(len(crossing)),
            log1p(inner),
            end - start > 1 and not inner,
            (end - start) / (above[1] - above[0]) * (end - start > 1),
            *(kind * (end - start > 1) for kind in self._kind(above)),
        ]

    def of_border(self, inner: int, step: int) -> list[float]:
        """Of the place between a term and its neighbour before (-1) or after (1)."""
        place = inner + (step > 0)
        across = self._above(place - 1, place + 1)
        return [
            log1p(sum(start == place for start, _ in self._phrases)),
            log1p(sum(end == place for _, end in self._phrases)),
            *self._kind(self._above(inner, inner + 1)),
            *self._kind(across),
        ]

    def _above(self, start: int, end: int) -> Range:
        return next(((a, b) for a, b in self._nodes if a <= start and end <= b), self._nodes[-1])

    def _kind(self, node: Range) -> list[float]:
        return [self._labels[node][0] == letter for letter in _LABELS]
