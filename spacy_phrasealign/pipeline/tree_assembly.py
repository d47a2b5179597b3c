"""Decode the scores of a pair's blocks into one Alignment."""

from collections.abc import Iterator

import numpy as np

from ..alignment.rows import PairRow, Relation
from ..decoding.decoders import Decoder, NodePairs
from ..models.surface import equal_items, lost_negations
from ..models.types import Block, Scores
from .assembly import Assembly
from .base import Prepared
from .blocks import PlacedBlock
from .scorer_model import Thresholds

# The part of a pair's gain that does not depend on how tightly it fits its links.
_LOOSE_GAIN = 0.05


class TreeAssembly(Assembly):
    def __init__(self, source: Prepared, target: Prepared, swapped: bool):
        super().__init__(source, target, swapped)
        self._used_nodes = [np.zeros(len(text.tree), bool) for text in self._texts]

    def add(
        self, placed: PlacedBlock, scores: Scores, decoder: Decoder, thresholds: Thresholds
    ) -> None:
        block, (left, right) = placed.block, placed.sides
        free = np.outer(~self._used_nodes[0][left.nodes], ~self._used_nodes[1][right.nodes])
        preference = preferences(scores, thresholds.pairs) * free
        decoded = decoder(block.source.tree, block.target.tree, preference, thresholds.pairs)
        if block.source.words == block.target.words and thresholds.links < 1:
            link_scores = np.eye(len(block.source.words))  # whatever repeats within them
        elif scores.links is None:
            link_scores = _links_of_lowest_pairs(block, decoded, scores.pairs)
        else:
            link_scores = np.where(scores.links > thresholds.links, scores.links, 0)
            _settle_repeats(block, link_scores)
        link_scores[self._taken(placed)] = 0
        links = np.argwhere(link_scores)
        related = np.zeros(len(links), bool)
        if scores.related_links is not None:
            for number, (i, j) in enumerate(links.tolist()):
                differ = block.source.words[i] != block.target.words[j]
                related[number] = differ and scores.related_links[i, j] > 0.5
            related |= lost_negations(block.source.words, block.target.words, links)
        self._add_links(placed, links, link_scores[*links.T], related)
        self._add_pairs(placed, decoded, scores, links[related])

    def _add_pairs(
        self, placed: PlacedBlock, decoded: NodePairs, scores: Scores, related_links: np.ndarray
    ) -> None:
        ranges, labels = [], []
        for side, (text, placement) in enumerate(zip(self._texts, placed.sides, strict=True)):
            nodes = placement.nodes[decoded.pairs[:, side]]
            self._used_nodes[side][nodes] = True
            starts = text.words.tokens[text.tree.starts[nodes]]
            ends = text.words.tokens[text.tree.ends[nodes] - 1] + 1
            ranges.append(zip(starts.tolist(), ends.tolist(), strict=True))
            labels.append([text.tree.labels[node] for node in nodes.tolist()])
        self._pairs += map(
            PairRow,
            zip(*ranges[self._order], strict=True),
            zip(*labels[self._order], strict=True),
            scores.pairs[*decoded.pairs.T].tolist(),
            decoded.compositional.tolist(),
            _relations(placed.block, decoded.pairs, scores, related_links),
        )


def preferences(scores: Scores, threshold: float) -> np.ndarray:
    """What the decoder maximises. It is above the threshold exactly where the score is."""
    if scores.tightness is None:
        return scores.pairs
    weight = _LOOSE_GAIN + (1 - _LOOSE_GAIN) * scores.tightness.clip(0, 1)
    return threshold + (scores.pairs.astype(np.float64) - threshold) * weight


def _settle_repeats(block: Block, links: np.ndarray) -> None:
    """Unlink two equal words if each has a surer link to another copy."""
    if np.count_nonzero(links, 0).max() > 1 and np.count_nonzero(links, 1).max() > 1:
        copies = links * equal_items(block.source.words, block.target.words)
        outdone = (copies < copies.max(0)) & (copies < copies.max(1, keepdims=True))
        links[outdone & (copies > 0)] = 0


def _extents(block: Block, pairs: np.ndarray) -> np.ndarray:
    """(pairs, 4): source start, target start, source end, target end."""
    (u, v), source, target = pairs.T, block.source.tree, block.target.tree
    return np.stack([source.starts[u], target.starts[v], source.ends[u], target.ends[v]], 1)


def _holds(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Which extents lie within which, on both sides: (outer, inner)."""
    return ((inner - outer[:, None]) * [1, 1, -1, -1]).min(2) >= 0


def _relations(
    block: Block, pairs: np.ndarray, scores: Scores, related_links: np.ndarray
) -> Iterator[Relation]:
    extents = _extents(block, pairs)
    identical = np.array(
        [block.source.words[a:b] == block.target.words[c:d] for a, c, b, d in extents.tolist()],
        bool,
    )
    related = np.zeros(len(pairs), bool)
    if scores.related_pairs is not None:
        differing = extents[(scores.related_pairs[*pairs.T] > 0.5) & ~identical]
        parts = np.vstack([differing, np.hstack([related_links, related_links + 1])])
        related = _holds(extents, parts).sum(1) > 0
    for same, differs in zip(identical.tolist(), related.tolist(), strict=True):
        yield "identical" if same else "related" if differs else "paraphrase"


def _links_of_lowest_pairs(block: Block, decoded: NodePairs, scores: np.ndarray) -> np.ndarray:
    """For scorers without links: a pair with no smaller one inside links its free words."""
    extents = _extents(block, decoded.pairs)
    holds = _holds(extents, extents)
    lowest = np.flatnonzero(~(holds & ~holds.T).any(1))
    links = np.zeros((len(block.source.words), len(block.target.words)), np.float32)
    sizes = (extents[:, 2:] - extents[:, :2]).sum(1)
    for number in lowest[np.argsort(sizes[lowest], kind="stable")]:
        a, c, b, d = extents[number]
        free = np.outer(~links[a:b].any(1), ~links[:, c:d].any(0))
        links[a:b, c:d][free] = scores[*decoded.pairs[number]]
    return links
