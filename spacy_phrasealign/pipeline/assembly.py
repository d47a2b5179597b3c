"""Collect what is found in a pair's blocks into one Alignment."""

from typing import Self

import numpy as np

from ..alignment import Alignment
from ..alignment.rows import LinkRow, PairRow
from .base import Prepared
from .blocks import PlacedBlock, in_canonical_order


class Assembly:
    """What an earlier block aligned, a later one leaves alone. `sides` are in canonical order."""

    def __init__(self, source: Prepared, target: Prepared, swapped: bool):
        self.sides = source, target
        self._texts = [source.text, target.text]
        self._order: slice[int | None, int | None, int] = slice(None, None, -1 if swapped else 1)
        self._pairs: list[PairRow] = []
        self._links: list[LinkRow] = []
        self._used_words = [np.zeros(len(text.words), bool) for text in self._texts]

    @classmethod
    def of(cls, source: Prepared, target: Prepared) -> Self:
        if in_canonical_order(source, target):
            return cls(source, target, False)
        return cls(target, source, True)

    def alignment(self) -> Alignment:
        source, target = self._texts[self._order]
        return Alignment((source, target), self._pairs, self._links)

    def _taken(self, placed: PlacedBlock) -> np.ndarray:
        """The block's word pairs of which a word is linked already."""
        left, right = placed.sides
        return self._used_words[0][left.words, None] | self._used_words[1][right.words]

    def _token_pairs(self, placed: PlacedBlock, words: np.ndarray) -> list[tuple[int, int]]:
        tokens = [placed.sides[side].tokens[words[:, side]].tolist() for side in (0, 1)]
        return list(zip(*tokens[self._order], strict=True))

    def _add_links(
        self, placed: PlacedBlock, links: np.ndarray, scores: np.ndarray, related: np.ndarray
    ) -> None:
        for side, placement in enumerate(placed.sides):
            self._used_words[side][placement.words[links[:, side]]] = True
        ends = self._token_pairs(placed, links)
        self._links += map(LinkRow, ends, scores.tolist(), related.tolist())
