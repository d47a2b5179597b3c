"""The blocks that are scored and decoded, and the one order in which a pair is worked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..alignment.analysed import AnalysedText
from ..alignment.rows import Range
from ..models.types import Block, Side


@dataclass(frozen=True, eq=False, kw_only=True)
class Part(Side):
    """A side of a block, with the positions that its words have in their text."""

    text: AnalysedText
    positions: np.ndarray

    @classmethod
    def of(cls, text: AnalysedText, ranges: Sequence[Range]) -> "Part":
        positions = np.concatenate([np.arange(*part) for part in ranges])
        words, lexicon = text.words.folded, text.words.lexicon
        if len(positions) < len(words):
            words, tree = tuple(words[i] for i in positions), text.tree_of(ranges)
        else:
            tree = text.tree
        return cls(words, text.vectors_of(ranges), tree, lexicon, text=text, positions=positions)

    @property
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
        return max(
            np.flatnonzero((self.tree.starts == start) & (self.tree.ends == end)).tolist(),
            default=-1,
        )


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
    doubts: tuple[np.ndarray, np.ndarray] | None  # of the pairs and of the links: see `Draft`
    arcs: np.ndarray = np.empty((0, 2), np.int64)
    optimal: bool = True
    faint: np.ndarray = np.empty((0, 2), np.int64)  # links under the threshold
    faint_scores: np.ndarray = np.empty(0)


def block_of(texts: Sequence[AnalysedText], group: Sequence[Sequence[Range]] = ()) -> Block[Part]:
    """The block of a group of sentences, or else of the whole texts."""
    return Block(*map(Part.of, texts, group or [[text.word_range] for text in texts]))


def canonical_order(source: AnalysedText, target: AnalysedText) -> slice:
    """Puts a pair into the order in which it is worked, and back, so that even ties mirror."""

    parsed = source.has_tree and target.has_tree

    def key(text: AnalysedText) -> tuple[int, tuple[str, ...], str, bytes]:
        words = text.words.folded[slice(*text.word_range)]
        shape = text.tree.parents.tobytes() if parsed else b""
        return len(words), words, text.words.lexicon.code, shape

    return slice(None, None, 1 if key(source) >= key(target) else -1)
