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
    """A side of a block, with the numbers that its words and nodes have in their text."""

    text: AnalysedText
    positions: np.ndarray
    nodes: np.ndarray

    @classmethod
    def of(cls, text: AnalysedText, ranges: Sequence[Range]) -> "Part":
        assert text.vectors is not None
        positions = np.concatenate([np.arange(*part) for part in ranges])
        words, vectors, tree = text.words.folded, text.vectors, text.tree
        nodes = np.arange(len(tree))
        if len(positions) < len(words):
            words, vectors = tuple(words[i] for i in positions), vectors[positions]
            tree, nodes = tree.select(ranges)
        lexicon = text.words.lexicon
        return cls(words, vectors, tree, lexicon, text=text, positions=positions, nodes=nodes)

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


def block_of(texts: Sequence[AnalysedText], group: Sequence[Sequence[Range]] = ()) -> Block[Part]:
    """The block of a group of sentences, or else of the whole texts."""
    return Block(*map(Part.of, texts, group or [[text.word_range] for text in texts]))


def canonical_order(source: AnalysedText, target: AnalysedText) -> slice:
    """Puts a pair into the order in which it is worked, and back, so that even ties mirror."""

    def key(text: AnalysedText) -> tuple[int, tuple[str, ...], bytes]:
        words = text.words.folded[slice(*text.word_range)]
        return len(words), words, text.tree.parents.tobytes()

    return slice(None, None, 1 if key(source) >= key(target) else -1)
