"""Blocks as padded tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from .surface import cell_features, identical_nodes, listed_pairs, node_features, word_features
from .types import Block, Side


def pad(arrays: Sequence[np.ndarray], device: torch.device, fill: float = 0) -> torch.Tensor:
    """Stack arrays as floats, padding every dimension to its largest size."""
    padded = np.full((len(arrays), *np.max([a.shape for a in arrays], 0)), fill, np.float32)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded).to(device)


@dataclass
class SideBatch:
    vectors: torch.Tensor  # batch, words, layers, width
    words: torch.Tensor  # batch, words, features
    word_mask: torch.Tensor  # batch, words
    nodes: torch.Tensor  # batch, nodes, features
    node_mask: torch.Tensor  # batch, nodes
    membership: torch.Tensor  # batch, nodes, words

    @classmethod
    def of(cls, sides: Sequence[Side], device: torch.device) -> "SideBatch":
        membership = pad([side.membership for side in sides], device)
        vectors = torch.nn.utils.rnn.pad_sequence([side.vectors for side in sides], True)
        words = pad([word_features(side) for side in sides], device)
        nodes = pad([node_features(side.tree) for side in sides], device)
        return cls(
            vectors.to(device), words, membership.amax(1), nodes, membership.amax(2), membership
        )


@dataclass
class BlockBatch:
    source: SideBatch
    target: SideBatch
    cells: torch.Tensor  # batch, source words, target words, features
    identical: torch.Tensor  # batch, source nodes, target nodes
    synonyms: torch.Tensor  # batch, source words, target words

    @classmethod
    def of(cls, blocks: Sequence[Block], device: torch.device) -> "BlockBatch":
        cells = [cell_features(*block) for block in blocks]
        identical = [
            identical_nodes(source.tree, target.tree, own)
            for (source, target), own in zip(blocks, cells, strict=True)
        ]
        source, target = (SideBatch.of([block[n] for block in blocks], device) for n in (0, 1))
        synonyms = pad([listed_pairs(s, t, s.lexicon.synonyms) for s, t in blocks], device)
        return cls(source, target, pad(cells, device), pad(identical, device), synonyms)

    @property
    def word_mask(self) -> torch.Tensor:
        return (self.source.word_mask[:, :, None] * self.target.word_mask[:, None])[..., None]

    @property
    def node_mask(self) -> torch.Tensor:
        return (self.source.node_mask[:, :, None] * self.target.node_mask[:, None])[..., None]
