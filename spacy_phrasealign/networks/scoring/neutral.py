"""The multilingual scorer. It sees how alike words are, and never which words they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from torch import nn
from torch.nn import functional

from ...lang import Lexicon
from .batch import BlockBatch, SideBatch
from .default import LinkPhraseScorer
from .grid import GridInput, GridOutput
from .links import N_HINTS, LinkOutput, WordStates, link_blocks, rivalry
from .surface import LENGTH_FEATURE, N_CELL_FEATURES, N_WORD_FEATURES
from .types import Block, Scores, Targets

_NO_LANGUAGE = Lexicon()
# These are read a second time without their text's mean, which holds its language and its topic.
_RECENTRED = slice(1, 3)
_PRIOR_WORDS = 3  # so that a short text keeps most of itself


class NeutralLinkNetwork(nn.Module):
    """No weight multiplies a word vector: only cosines and lengths reach the convolutions."""

    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, layers: int, width: int, hidden: int, channels: int, depth: int):
        super().__init__()
        self.register_buffer("centre", torch.zeros(layers, width))
        self.register_buffer("spread", torch.ones(layers, width))
        views, item = layers + len(range(layers)[_RECENTRED]), N_WORD_FEATURES + 3 * layers
        self.describe = nn.Linear(item, hidden)
        self.input = GridInput(N_CELL_FEATURES + views, 2 * views, item, channels)
        self.blocks = link_blocks(channels, depth)
        self.output = GridOutput(channels, 1 + N_HINTS)

    def forward(self, batch: BlockBatch) -> LinkOutput:
        (source, rows), (target, columns) = self._read(batch.source), self._read(batch.target)
        mask = batch.word_mask
        cosines = source.units @ target.units.transpose(2, 3)
        shared = torch.cat([batch.cells, cosines.movedim(1, -1) * 4], -1)
        sided = [torch.cat(own, -1) for own in rivalry(cosines, mask)]
        grid = self.input(shared, sided, (rows, columns))
        for block in self.blocks:
            grid = block(grid, mask)
        out = self.output(grid)
        links = out[..., 0] * 2 - 4
        return LinkOutput(links, torch.full_like(links, -8), out[..., 1:], cosines, source, target)

    def _read(self, side: SideBatch) -> tuple[WordStates, torch.Tensor]:
        """Also each word's features: its kind, and how closely it binds to its neighbours."""
        layers, width = self.centre.shape
        present = side.word_mask[..., None, None]
        standard = (side.vectors.float() - self.centre).div_(self.spread).mul_(present)
        inner = standard[:, :, _RECENTRED]
        mean = inner.sum(1, keepdim=True) / (present.sum(1, keepdim=True) + _PRIOR_WORDS)
        units = functional.normalize(torch.cat([standard, (inner - mean) * present], 2), dim=-1)
        bonds = torch.linalg.vecdot(units[:, 1:, :layers], units[:, :-1, :layers]) * 3
        kinds = side.words.clone()
        kinds[..., LENGTH_FEATURE] = 0  # it depends on the script
        lengths = torch.linalg.vector_norm(standard, dim=-1) * (2 / width**0.5) - 1.5
        beside = functional.pad(bonds, (0, 0, 1, 0)), functional.pad(bonds, (0, 0, 0, 1))
        items = torch.cat([kinds, *beside, lengths], -1)
        return WordStates(units.transpose(1, 2), functional.gelu(self.describe(items))), items


class NeutralScorer(LinkPhraseScorer):
    """It does not guess whether the content differs."""

    link_network = NeutralLinkNetwork
    loss_weights = LinkPhraseScorer.loss_weights | {"related_pairs": 0.0, "related_links": 0.0}

    def score(self, blocks: Sequence[Block]) -> list[Scores]:
        found = super().score(list(map(_without_languages, blocks)))
        return [scores._replace(related_links=None) for scores in found]

    def losses(
        self, blocks: Sequence[Block], targets: Sequence[Targets], dropout: float
    ) -> Iterator[torch.Tensor]:
        return super().losses(list(map(_without_languages, blocks)), targets, dropout)


def _without_languages(block: Block) -> Block:
    return Block(*(replace(side, lexicon=_NO_LANGUAGE) for side in block))
