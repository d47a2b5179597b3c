"""The sentences that are scored and decoded together, and what is found in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..networks.scoring.types import Block, Side
from ..text.analysed import AnalysedText
from ..text.ranges import Range


@dataclass(frozen=True, eq=False, kw_only=True)
class Part(Side):
    """A side of a block, with the positions that its words have in their text."""

    text: AnalysedText
    positions: np.ndarray

    @classmethod
    def of(cls, text: AnalysedText, ranges: Sequence[Range]) -> "Part":
        positions = np.concatenate([np.arange(*part) for part in ranges])
        words, lexicon = text.words.folded, text.words.lexicon
        words = tuple(map(words.__getitem__, positions.tolist()))
        tree = text.tree.select(ranges) if len(words) < len(text.words) else text.tree
        return cls(words, text.vectors_of(ranges), tree, lexicon, text=text, positions=positions)

    @cached_property
    def nodes(self) -> list[tuple[int, int]]:
        """Names that hold in any block: a node's last word, and how many below it end there."""
        ends = self.tree.ends
        below = np.arange(len(ends)) - np.searchsorted(ends, ends)
        return list(zip(self.positions[ends - 1].tolist(), below.tolist(), strict=True))

    @property
    def tokens(self) -> np.ndarray:
        return self.text.words.tokens[self.positions]

    def node_at(self, start: int, end: int) -> int:
        """The outermost node over these words, or -1."""
        matching = (self.tree.starts == start) & (self.tree.ends == end)
        return max(np.flatnonzero(matching).tolist(), default=-1)


class Taken(NamedTuple):
    """The block's pairs of words, and of nodes, of which an earlier block aligned one."""

    words: np.ndarray
    nodes: np.ndarray


class Found(NamedTuple):
    """What is decoded in a block, in the block's own numbers."""

    extents: np.ndarray  # pairs, 4: the source's start and end, then the target's
    nodes: np.ndarray  # pairs, 2; -1 for a phrase that is no node
    scores: np.ndarray
    compositional: np.ndarray
    links: np.ndarray  # links, 2
    link_scores: np.ndarray
    doubts: np.ndarray | None  # of the links: see `Draft`
    arcs: np.ndarray = np.empty((0, 2), np.int64)
    optimal: bool = True
    faint: np.ndarray = np.empty((0, 2), np.int64)  # links under the threshold
    faint_scores: np.ndarray = np.empty(0)


def block_of(texts: Sequence[AnalysedText], group: Sequence[Sequence[Range]] = ()) -> Block[Part]:
    """The block of a group of sentences, or else of the whole texts."""
    return Block(*map(Part.of, texts, group or [[text.word_range] for text in texts]))
