"""Word links: a CNN over the SimMatrix, kept at full resolution."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from ...devices import Linear
from .batch import BlockBatch, SideBatch
from .grid import GridBlock, GridInput, GridOutput
from .surface import CONTRAST_CHANNEL, N_CELL_FEATURES, N_WORD_FEATURES

N_HINTS = 4

_HEADS = 16
_SIDED_HEADS = 4
_HEAD_WIDTH = 24
_DILATIONS = (1, 1, 2, 1, 3, 1)


class WordStates(NamedTuple):
    units: torch.Tensor  # batch, layers, words, width: centred and of length 1
    states: torch.Tensor  # batch, words, hidden


class LinkOutput(NamedTuple):
    links: torch.Tensor  # logits: batch, source words, target words
    related: torch.Tensor  # logits, likewise
    hints: torch.Tensor  # N_HINTS more maps, which only the phrase scorer's loss trains
    cosines: torch.Tensor  # batch, layers, source words, target words
    source: WordStates
    target: WordStates


def head_products(left: torch.Tensor, right: torch.Tensor, heads: int) -> torch.Tensor:
    """Dot products of all rows with all rows, head by head: (batch, left, right, heads)."""
    a, b = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (left, right))
    return (a @ b.transpose(2, 3)).permute(0, 2, 3, 1) * a.shape[-1] ** -0.5


def rivalry(cosines: torch.Tensor, mask: torch.Tensor) -> list[list[torch.Tensor]]:
    """How each cell fares in its row, and in its column: its share, and its gap to the best."""
    padding = mask.permute(0, 3, 1, 2) == 0
    masked = cosines.masked_fill(padding, -1.0)
    sharpened = (cosines * 12).masked_fill(padding, -1e4)
    return [
        [
            sharpened.softmax(dim).movedim(1, -1) * 2,
            (masked - masked.amax(dim, keepdim=True)).movedim(1, -1) * 2,
        ]
        for dim in (3, 2)
    ]


def link_blocks(channels: int, depth: int) -> nn.ModuleList:
    return nn.ModuleList(
        GridBlock(channels, 3, _DILATIONS[i % len(_DILATIONS)]) for i in range(depth)
    )


class LinkNetwork(nn.Module):
    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, layers: int, width: int, hidden: int, channels: int, depth: int):
        super().__init__()
        # BERT's vectors share a large common part, which would swamp their cosines.
        self.register_buffer("centre", torch.zeros(layers, width))
        self.register_buffer("spread", torch.ones(layers, width))
        self.project = Linear(layers * width, hidden)
        self.heads = Linear(hidden, (_HEADS + 2 * _SIDED_HEADS) * _HEAD_WIDTH)
        self.describe = nn.Linear(hidden, 32)
        shared, sided = N_CELL_FEATURES + layers + _HEADS, _SIDED_HEADS + 2 * layers
        self.input = GridInput(shared, sided, 32 + N_WORD_FEATURES, channels)
        self.blocks = link_blocks(channels, depth)
        self.output = GridOutput(channels, 2 + N_HINTS)
        self.dropout = 0.0

    def forward(self, batch: BlockBatch) -> LinkOutput:
        source, target = self._read(batch.source), self._read(batch.target)
        mask = batch.word_mask
        cosines = source.units @ target.units.transpose(2, 3)
        sizes = [_HEADS * _HEAD_WIDTH, _SIDED_HEADS * _HEAD_WIDTH, _SIDED_HEADS * _HEAD_WIDTH]
        (s_same, s_query, s_key), (t_same, t_query, t_key) = (
            self.heads(side.states).split(sizes, -1) for side in (source, target)
        )
        cells = batch.cells
        if self.training:
            # Without the word list half the time, so that unlisted contrasts are learnt too.
            cells = cells.clone()
            cells[torch.rand(len(cells)) < 0.5, :, :, CONTRAST_CHANNEL] = 0
        learnt = [head_products(*own, _SIDED_HEADS) for own in ((s_query, t_key), (s_key, t_query))]
        sided = [
            torch.cat([products, *own], -1)
            for products, own in zip(learnt, rivalry(cosines, mask), strict=True)
        ]
        items = [
            torch.cat([self.describe(read.states), side.words], -1)
            for read, side in ((source, batch.source), (target, batch.target))
        ]
        shared = torch.cat(
            [cells, cosines.movedim(1, -1) * 4, head_products(s_same, t_same, _HEADS)], -1
        )
        grid = self.input(shared, sided, items)
        for block in self.blocks:
            grid = block(grid, mask)
        out = self.output(grid)
        return LinkOutput(
            out[..., 0] * 2 - 4, out[..., 1] - 2, out[..., 2:], cosines, source, target
        )

    def _read(self, side: SideBatch) -> WordStates:
        standard = side.vectors.to(torch.float32, copy=True).sub_(self.centre).div_(self.spread)
        inputs = standard.flatten(2)
        if self.training and self.dropout:
            # One mask for each text: a mask for each word costs more than the layer.
            inputs = inputs * functional.dropout(torch.ones_like(inputs[:, :1]), self.dropout)
        states = functional.gelu(self.project(inputs))
        states = functional.dropout(states, self.dropout, self.training)
        standard = standard.transpose(1, 2)
        lengths = torch.linalg.vector_norm(standard, dim=-1, keepdim=True).clamp(min=1e-12)
        contiguous = None if standard.requires_grad else standard.new_empty(standard.shape)
        return WordStates(torch.div(standard, lengths, out=contiguous), states)
