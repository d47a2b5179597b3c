"""The trained models of Arase and Tsujii (2020), section 4.

A target phrase is transformed with a view of the source phrase and of the whole pair, and
the score is its cosine with the source phrase. `context` says what stands for the pair:
"simmatrix" (the paper's model), "cls" (BERT+[CLS]), or "none" (fine-tuned pooling).
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ...devices import batch_scale, current_device, to_device, to_host
from ...text.tree import Tree
from .pooled import pool_phrases
from .types import Block, PairStates, Scorer, Scores, Targets

MATRIX_SIZE = 128
_HEADS = 8
_PAIRS_AT_ONCE = 16
_CELLS_AT_ONCE = 20_000


class Phrases(NamedTuple):
    source: torch.Tensor  # nodes, width
    target: torch.Tensor  # nodes, width
    context: torch.Tensor | None  # width


class SimMatrixEncoder(nn.Module):
    def __init__(self, width: int):
        super().__init__()
        self.conv = nn.Conv2d(1, 1, 3)
        self.linear = nn.Linear(((MATRIX_SIZE - 2) // 2) ** 2, width)
        # With one channel, a start at which the ReLU is dead everywhere is all too likely.
        assert self.conv.bias is not None
        nn.init.constant_(self.conv.bias, 0.0)
        nn.init.uniform_(self.conv.weight, 0.0, 1 / 3)

    def forward(self, pairs: Sequence[PairStates]) -> torch.Tensor:
        matrices = []
        for pair in pairs:
            cosines = functional.normalize(pair.source) @ functional.normalize(pair.target).T
            n, m = (min(size, MATRIX_SIZE) for size in cosines.shape)
            if (n, m) != cosines.shape:  # shrunk to fit, keeping the strongest similarities
                cosines = functional.adaptive_max_pool2d(cosines[None], (n, m))[0]
            matrices.append(functional.pad(cosines, (0, MATRIX_SIZE - m, 0, MATRIX_SIZE - n)))
        features = functional.max_pool2d(self.conv(torch.stack(matrices)[:, None]).relu(), 2)
        return self.linear(features.flatten(1))


class PhraseTransform(nn.Module):
    """A Transformer block: the target phrase attends to the pair's vector and the source's."""

    def __init__(self, width: int):
        super().__init__()
        self.attention = nn.MultiheadAttention(width, _HEADS, batch_first=True)
        self.attention_norm = nn.LayerNorm(width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.output_norm = nn.LayerNorm(width)

    def forward(
        self,
        source: torch.Tensor,
        target: torch.Tensor,
        context: torch.Tensor,
        dropout: float = 0.0,
    ) -> torch.Tensor:
        """Row by row: each argument is (pairs, width)."""
        memory = torch.stack([context, source], 1)
        attended, _ = self.attention(target[:, None], memory, memory, need_weights=False)
        return self._finish(target, attended[:, 0], dropout)

    def all_pairs(
        self, source: torch.Tensor, target: torch.Tensor, context: torch.Tensor
    ) -> Iterator[torch.Tensor]:
        """(some source nodes, target nodes, width), with each node projected only once."""
        weights, biases = (
            self.attention.in_proj_weight.chunk(3),
            self.attention.in_proj_bias.chunk(3),
        )
        out = self.attention.out_proj
        query = functional.linear(target, weights[0], biases[0]).unflatten(1, (_HEADS, -1))
        # A softmax over two keys is a sigmoid of their difference.
        key, value = (((source - context) @ w.T).unflatten(1, (_HEADS, -1)) for w in weights[1:])
        shares = (torch.einsum("thd,shd->sth", query, key) * query.shape[-1] ** -0.5).sigmoid()
        pulls = torch.einsum("shd,whd->shw", value, out.weight.unflatten(1, (_HEADS, -1)))
        base = out(functional.linear(context, weights[2], biases[2]))
        rows = max(1, _CELLS_AT_ONCE // len(target))
        for share, pull in zip(shares.split(rows), pulls.split(rows), strict=True):
            yield self._finish(target, base + share @ pull, 0.0)

    def _finish(self, target: torch.Tensor, attended: torch.Tensor, dropout: float) -> torch.Tensor:
        hidden = self.attention_norm(target + functional.dropout(attended, dropout))
        return self.output_norm(hidden + functional.dropout(self.feed_forward(hidden), dropout))


class TripletScorer(Scorer):
    """`encode` gives a batch's token vectors. Its weights, if it has any, live elsewhere."""

    def __init__(
        self,
        encode: Callable[[Sequence[Block], bool], list[PairStates]],
        width: int,
        context: str,
        pooling: str,
        margin: float,
    ):
        super().__init__()
        self.encode, self.pooling, self.margin = encode, pooling, margin
        self.simmatrix = SimMatrixEncoder(width) if context == "simmatrix" else None
        self.transform = PhraseTransform(width) if context != "none" else None

    def phrases(self, blocks: Sequence[Block], dropout: float = 0.0) -> list[Phrases]:
        drop = partial(functional.dropout, p=dropout)
        encoded = self.encode(blocks, self.training)
        pairs = [own._replace(source=drop(own.source), target=drop(own.target)) for own in encoded]
        contexts = self.simmatrix(pairs) if self.simmatrix else [pair.first for pair in pairs]
        return [
            Phrases(
                pool_phrases(pair.source, source.membership @ pair.source_words, self.pooling),
                pool_phrases(pair.target, target.membership @ pair.target_words, self.pooling),
                context,
            )
            for (source, target), pair, context in zip(blocks, pairs, contexts, strict=True)
        ]

    def score(self, blocks: Sequence[Block]) -> list[Scores]:
        order = sorted(range(len(blocks)), key=lambda i: sum(len(s.words) for s in blocks[i]))
        cosines = [
            self.cosines(phrases).clamp(0, 1)
            for start in range(0, len(order), _PAIRS_AT_ONCE)
            for phrases in self.phrases([blocks[i] for i in order[start : start + _PAIRS_AT_ONCE]])
        ]
        result = dict(zip(order, to_host(cosines), strict=True))
        return [Scores(result[index]) for index in range(len(blocks))]

    def cosines(self, phrases: Phrases) -> torch.Tensor:
        source = functional.normalize(phrases.source)
        if self.transform is None:
            return source @ functional.normalize(phrases.target).T
        assert phrases.context is not None
        rows, done = [], 0
        for part in self.transform.all_pairs(phrases.source, phrases.target, phrases.context):
            rows.append(
                (part @ source[done : done + len(part), :, None])[..., 0] / part.norm(dim=-1)
            )
            done += len(part)
        return torch.cat(rows)

    def losses(
        self, blocks: Sequence[Block], targets: Sequence[Targets], dropout: float
    ) -> Iterator[torch.Tensor]:
        """The mean triplet margin loss. A pair weighs as much as annotators agree on it."""
        triplets = [
            sample_triplets(t.pairs, b.target.tree) for b, t in zip(blocks, targets, strict=True)
        ]
        total = sum(weights.sum() for _, weights in triplets)
        usable = [i for i, (rows, _) in enumerate(triplets) if len(rows)]
        usable.sort(key=lambda i: sum(len(side.words) for side in blocks[i]))
        size = _PAIRS_AT_ONCE // 2 * batch_scale(current_device())  # halves have less padding
        for start in range(0, len(usable), size):
            batch = usable[start : start + size]
            encoded = self.phrases([blocks[i] for i in batch], dropout)
            each = self._triplet_losses(encoded, [triplets[i][0] for i in batch], dropout)
            weights = np.concatenate([triplets[i][1] for i in batch]) / total
            yield each @ to_device(weights.astype(np.float32), each.device)

    def _triplet_losses(
        self, encoded: Sequence[Phrases], triplets: Sequence[np.ndarray], dropout: float
    ) -> torch.Tensor:
        nodes = torch.cat([side for own in encoded for side in (own.source, own.target)])
        sizes = np.array([(len(own.source), len(own.target)) for own in encoded])
        starts = sizes.cumsum().reshape(-1, 2) - sizes
        owners = np.repeat(np.arange(len(encoded)), list(map(len, triplets)))
        rows = np.concatenate(triplets) + starts[owners][:, [0, 1, 1]]
        *columns, pairs = to_device(np.vstack([rows.T, owners]), nodes.device)
        anchor, *sides = (nodes.index_select(0, column) for column in columns)
        if self.transform is not None:
            contexts = torch.stack([own.context for own in encoded if own.context is not None])
            context = contexts.index_select(0, pairs)
            sides = [self.transform(anchor, side, context, dropout) for side in sides]
        return functional.triplet_margin_loss(
            anchor, sides[0], sides[1], self.margin, reduction="none"
        )


def sample_triplets(gold: np.ndarray, target: Tree) -> tuple[np.ndarray, np.ndarray]:
    """Rows of (source node, its partner, a node more than one hop from that), with weights."""
    anchors, positives = np.nonzero(gold > 0)
    nodes = np.arange(len(target))
    near = (target.parents == positives[:, None]) | (nodes == target.parents[positives, None])
    twins = (target.starts == target.starts[positives, None]) & (
        target.ends == target.ends[positives, None]
    )
    allowed = ~(near | twins | (gold[anchors] > 0))
    negatives = ((torch.rand(allowed.shape).numpy() + 1) * allowed).argmax(1)
    kept = allowed.any(1)
    return np.stack([anchors, positives, negatives], 1)[kept], gold[anchors, positives][kept]
