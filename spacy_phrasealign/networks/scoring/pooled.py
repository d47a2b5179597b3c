"""The paper's untrained variant: the cosine of pooled word vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import normalize

from ...devices import to_device, to_host
from .types import Block, Scorer, Scores, Side


def pool_phrases(vectors: torch.Tensor, membership: np.ndarray, pooling: str) -> torch.Tensor:
    """One vector for each node, from those of the tokens that it covers."""
    if pooling == "mean":
        shares = membership / membership.sum(1, np.float32, keepdims=True)
        return to_device(shares, vectors.device) @ vectors
    nodes, words = to_device(np.stack(membership.nonzero()), vectors.device)
    pooled = vectors.new_zeros(len(membership), vectors.shape[1])
    rows = nodes[:, None].expand(-1, vectors.shape[1])
    return pooled.scatter_reduce(0, rows, vectors[words], "amax", include_self=False)


class PooledScorer(Scorer):
    """Reads the last of the encoder's layers."""

    def __init__(self, pooling: str):
        super().__init__()
        self.pooling = pooling

    def score(self, blocks: Sequence[Block]) -> list[Scores]:
        cosines = [self._phrases(source) @ self._phrases(target).T for source, target in blocks]
        return [Scores(table.clip(0, 1)) for table in to_host(cosines)]

    def _phrases(self, side: Side) -> torch.Tensor:
        return normalize(pool_phrases(side.vectors[:, -1].float(), side.membership, self.pooling))
