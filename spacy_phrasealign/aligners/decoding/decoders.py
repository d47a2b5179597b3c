"""The decoders that a config can name."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ...text.tree import Tree
from .postprocess import TreeMapping, add_greedily, add_subtrees


class NodePairs(NamedTuple):
    """Rows of (source node, target node), one to one, and which are compositional."""

    pairs: np.ndarray
    compositional: np.ndarray


@runtime_checkable
class Decoder(Protocol):
    def __call__(
        self, source: Tree, target: Tree, scores: np.ndarray, threshold: float
    ) -> NodePairs:
        """Choose among the node pairs whose score is above `threshold`."""


@dataclass(frozen=True)
class TreeDecoder:
    """CTED, then Algorithm 3.1 if `postprocess`, then greedy completion if `complete`."""

    postprocess: bool = True
    complete: bool = False
    reference: bool = False

    def __call__(
        self, source: Tree, target: Tree, scores: np.ndarray, threshold: float
    ) -> NodePairs:
        # The cost is 1 - score and the null cost (1 - threshold) / 2.
        gains = scores.astype(np.float64) - threshold
        mapping = self._solve(source, target, gains)
        pairs = mapping.pairs
        if self.postprocess and gains.size:
            pairs = np.vstack([pairs, add_subtrees(mapping, source, target, (1 - threshold) / 2)])
        if self.complete:
            pairs = np.vstack([pairs, add_greedily(pairs, gains)])
        return NodePairs(pairs, np.arange(len(pairs)) < len(mapping.pairs))

    def _solve(self, source: Tree, target: Tree, gains: np.ndarray) -> TreeMapping:
        # Imported late: spaCy loads this module with every pipeline, and both are slow to.
        if self.reference:
            from .reference import FlowMapping

            return FlowMapping(source.parents, target.parents, gains)
        from .cted import CompiledMapping

        return CompiledMapping(source.parents, target.parents, gains)


@dataclass(frozen=True)
class ThresholdDecoder:
    """The paper's baseline: pairs above the threshold, best first, whatever the trees say."""

    def __call__(
        self, source: Tree, target: Tree, scores: np.ndarray, threshold: float
    ) -> NodePairs:
        pairs = add_greedily(np.empty((0, 2), np.int64), scores.astype(np.float64) - threshold)
        return NodePairs(pairs, np.ones(len(pairs), bool))
