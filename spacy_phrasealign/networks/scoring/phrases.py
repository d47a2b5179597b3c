"""Phrase scores, from the links inside and across a pair's border and from pooled vectors."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from .batch import BlockBatch, SideBatch
from .grid import GridBlock, GridInput, GridOutput
from .links import N_HINTS, LinkOutput, WordStates, head_products
from .surface import CONTENT_FEATURE, N_NODE_FEATURES, NEGATION_FEATURE

_HEADS = 4
_POOLED_WIDTH = 64
_POOLED_LAYERS = [0, -1]


class PhraseOutput(NamedTuple):
    """Each is (batch, source nodes, target nodes)."""

    pairs: torch.Tensor  # logits
    related: torch.Tensor  # logits
    tightness: torch.Tensor


class _Phrases(NamedTuple):
    mixes: torch.Tensor  # batch, 2, nodes, words: how words sum to a phrase vector of length 1
    pooled: torch.Tensor  # batch, nodes, _POOLED_WIDTH: learnt, pooled by importance
    weights: torch.Tensor  # batch, words, 4: one, content, negation, learnt importance
    items: torch.Tensor  # batch, nodes, features


class PhraseNetwork(nn.Module):
    def __init__(self, hidden: int, channels: int, depth: int):
        super().__init__()
        self.read = nn.Linear(hidden, 1 + _POOLED_WIDTH)
        self.describe = nn.Linear(_POOLED_WIDTH, 8)
        self.input = GridInput(9 + N_HINTS + _HEADS, 8, 8 + N_NODE_FEATURES, channels)
        self.blocks = nn.ModuleList(GridBlock(channels, 1) for _ in range(depth))
        self.output = GridOutput(channels, 3)

    def forward(self, batch: BlockBatch, words: LinkOutput) -> PhraseOutput:
        source = self._pool(batch.source, words.source)
        target = self._pool(batch.target, words.target)
        left, right = batch.source.membership, batch.target.membership
        mask = batch.word_mask[..., 0]
        # Detached: links answer to the link labels alone.
        logits = words.links.detach().clamp(max=9)
        linked = logits.sigmoid() * mask
        surprise = functional.softplus(logits) * mask  # -log P(no link)
        maps = torch.stack([surprise, linked, linked * words.related.detach().sigmoid()], 1)
        maps = torch.cat([maps, (words.hints.sigmoid() * mask[..., None]).permute(0, 3, 1, 2)], 1)
        sums = (left[:, None] @ maps @ right.transpose(1, 2)[:, None]).permute(0, 2, 3, 1)
        inside, related, hints = sums[..., 0], sums[..., 2], sums[..., 3:]
        from_source = self._one_side(surprise, left, right, source.weights)
        from_target = self._one_side(surprise.transpose(1, 2), right, left, target.weights)
        from_target = from_target.transpose(1, 2)
        crossing = torch.expm1(from_source[..., 0]) + torch.expm1(from_target[..., 0])
        # The chance that a link lies inside and none crosses, were links independent.
        chance = -torch.expm1(-inside) * torch.exp(-crossing)
        prior = chance.float().clamp(1e-4, 1 - 1e-3).logit()  # in bfloat16 the top would be 1
        area = (left.sum(2)[:, :, None] * right.sum(2)[:, None]).clamp(min=1)
        scalars = [chance, prior / 4, inside.log1p(), sums[..., 1].log1p(), related.log1p() * 2]
        scalars += [sums[..., 1] / area.sqrt(), batch.identical]
        # The cosines of the pooled vectors follow from those of the words.
        cosines = source.mixes @ words.cosines[:, _POOLED_LAYERS] @ target.mixes.transpose(2, 3)
        shared = [
            torch.stack(scalars, -1),
            cosines.permute(0, 2, 3, 1) * 3,
            hints / area[..., None] ** 0.75,
            head_products(source.pooled, target.pooled, _HEADS),
        ]
        grid = self.input(
            torch.cat(shared, -1), (from_source, from_target), (source.items, target.items)
        )
        node_mask = batch.node_mask
        for block in self.blocks:
            grid = block(grid, node_mask)
        out = self.output(grid)
        pairs = out[..., 0] * 2 + prior * (out[..., 2] + 1).sigmoid()
        return PhraseOutput(pairs, out[..., 1], from_source[..., 2] * from_target[..., 2])

    def _pool(self, side: SideBatch, words: WordStates) -> _Phrases:
        read = self.read(words.states)
        importance = read[..., :1].sigmoid()
        pooled = side.membership @ (read[..., 1:] * importance)
        pooled = pooled / (side.membership @ importance + 1e-3)
        members = side.membership[:, None]
        outer = [words.units[:, layer] for layer in _POOLED_LAYERS]
        products = torch.stack([units @ units.transpose(1, 2) for units in outer], 1)
        lengths = (members @ products * members).sum(-1, keepdim=True).clamp(min=1e-12).sqrt()
        kinds = side.words[..., [CONTENT_FEATURE, NEGATION_FEATURE]]
        return _Phrases(
            members / lengths,
            pooled,
            torch.cat([torch.ones_like(importance), kinds, importance], -1),
            torch.cat([self.describe(pooled), side.nodes], -1),
        )

    @staticmethod
    def _one_side(
        surprise: torch.Tensor, own: torch.Tensor, other: torch.Tensor, weights: torch.Tensor
    ) -> torch.Tensor:
        """How the words of each own node fare with each other node.

        Channel 0 is log(1 + the surprise of links that leave the pair), and channel 2 the
        share of words that are linked within it.
        """
        within = surprise @ other.transpose(1, 2)
        leaving = surprise @ (1 - other).transpose(1, 2)
        unmatched = torch.exp(-within)
        missing = (own[:, None] * weights.transpose(1, 2)[:, :, None]) @ unmatched[:, None]
        missing = missing.permute(0, 2, 3, 1)
        share = 1 - missing / ((own @ weights)[:, :, None] + 1e-3)
        crossing = own @ leaving
        lost = own @ (unmatched * -torch.expm1(-leaving))
        columns = [crossing.log1p(), lost.log1p(), share[..., 0], share[..., 1], share[..., 3]]
        return torch.cat([torch.stack(columns, -1), missing[..., 1:].log1p()], -1)
