"""Decode: from a block's scores to pairs of tree nodes, and links."""

import numpy as np

from ...networks.scoring.surface import equal_items
from ...networks.scoring.types import Block, Scores
from ..blocks import Found, Taken
from ..decoding.decoders import Decoder
from .model import Thresholds

# The part of a pair's gain that does not depend on how tightly it fits its links.
_LOOSE_GAIN = 0.05
_FAINTEST = 0.05


def decode_trees(
    block: Block,
    scores: Scores,
    taken: Taken,
    decoder: Decoder,
    thresholds: Thresholds,
    keep_faint: bool = True,
) -> Found:
    source, target = block.source.tree, block.target.tree
    preference = preferences(scores, thresholds.pairs) * ~taken.nodes
    nodes, compositional = decoder(source, target, preference, thresholds.pairs)
    u, v = nodes.T
    extents = np.stack([source.starts[u], source.ends[u], target.starts[v], target.ends[v]], 1)
    one_language = block.source.lexicon.code == block.target.lexicon.code
    if one_language and block.source.words == block.target.words and thresholds.links < 1:
        links = np.eye(len(block.source.words))  # whatever repeats within them
    elif scores.links is None:
        links = _links_of_lowest_pairs(block, extents, scores.pairs[u, v])
    else:
        links = np.where(scores.links > thresholds.links, scores.links, 0)
        _settle_repeats(block, links)
    linked = np.argwhere(links * ~taken.words)
    doubts = None if scores.related_links is None else scores.related_links[*linked.T]
    found = Found(
        extents, nodes, scores.pairs[u, v], compositional, linked, links[*linked.T], doubts
    )
    if scores.links is None or not keep_faint:
        return found
    under = (scores.links > _FAINTEST) & (scores.links <= thresholds.links)
    faint = np.argwhere(under & (links == 0) & ~taken.words)
    return found._replace(faint=faint, faint_scores=scores.links[*faint.T].astype(float).round(2))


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


def _links_of_lowest_pairs(block: Block, extents: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For scorers without links: a pair with no smaller one inside links its free words."""
    holds = ((extents - extents[:, None]) * [1, -1, 1, -1]).min(2) >= 0
    lowest = np.flatnonzero(~(holds & ~holds.T).any(1))
    links = np.zeros((len(block.source.words), len(block.target.words)), np.float32)
    for number in lowest[np.argsort(extents[lowest] @ [-1, 1, -1, 1], kind="stable")]:
        a, b, c, d = extents[number]
        free = np.outer(~links[a:b].any(1), ~links[:, c:d].any(0))
        links[a:b, c:d][free] = scores[number]
    return links
