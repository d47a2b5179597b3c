"""The default scorer: word links first, then phrases on top of them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ...devices import batch_scale, to_host
from ...threads import each_batch
from .batch import BlockBatch, pad
from .links import LinkNetwork
from .phrases import PhraseNetwork
from .surface import EQUAL_CHANNEL, SAME_NUMBER_CHANNEL
from .types import UNKNOWN, Block, Scorer, Scores, Targets

_BATCH_CELLS = 6000


class LinkPhraseScorer(Scorer):
    calibration: torch.Tensor
    link_network: Callable[..., Any] = LinkNetwork
    loss_weights = {"pairs": 0.25, "related_pairs": 0.25, "links": 1.0, "related_links": 0.6}

    def __init__(
        self,
        layers: int,
        width: int,
        hidden: int,
        link_channels: int,
        link_depth: int,
        phrase_channels: int,
        phrase_depth: int,
    ):
        super().__init__()
        self.links = self.link_network(layers, width, hidden, link_channels, link_depth)
        self.phrases = PhraseNetwork(hidden, phrase_channels, phrase_depth)
        # Platt scaling, fitted after training: slope and offset for pairs, then for links.
        self.register_buffer("calibration", torch.tensor([1.0, 0.0, 1.0, 0.0]))

    def adapt_to(self, vectors: torch.Tensor) -> None:
        self.links.centre.copy_(vectors.float().mean(0))
        self.links.spread.copy_(vectors.float().std(0, correction=0) + 0.05)

    def forward(self, batch: BlockBatch) -> tuple[torch.Tensor, torch.Tensor]:
        """The first two of `Scores` for the nodes, and its other two for the words."""
        pair_slope, pair_offset, link_slope, link_offset = self.calibration
        words = self.links(batch)
        # As evidence for phrases, a listed synonym or another spelling of a number agrees.
        respelt = batch.cells[..., SAME_NUMBER_CHANNEL] > batch.cells[..., EQUAL_CHANNEL]
        related = words.related.masked_fill(respelt | (batch.synonyms > 0), -8.0)
        phrases = self.phrases(batch, words._replace(related=related))
        pairs = (phrases.pairs * pair_slope + pair_offset).sigmoid()
        links = (words.links * link_slope + link_offset).sigmoid()
        return (
            torch.stack([pairs, phrases.tightness], 1),
            torch.stack([links, words.related.sigmoid()], 1),
        )

    def score(self, blocks: Sequence[Block]) -> list[Scores]:
        device = self.calibration.device
        batches = list(_similar_shapes(blocks, _BATCH_CELLS * batch_scale(device)))
        outputs = each_batch(
            lambda own: self(BlockBatch.of([blocks[i] for i in own], device)),
            batches,
            side_by_side=device.type == "cpu",
        )
        arrays = to_host([part for own in outputs for part in own])
        result: dict[int, Scores] = {}
        for indices, nodes, cells in zip(batches, arrays[::2], arrays[1::2], strict=True):
            for index, node_rows, cell_rows in zip(indices, nodes, cells, strict=True):
                source, target = blocks[index]
                result[index] = Scores(
                    *node_rows[:, : len(source.tree), : len(target.tree)],
                    *cell_rows[:, : len(source.words), : len(target.words)],
                )
        return [result[index] for index in range(len(blocks))]

    def losses(
        self, blocks: Sequence[Block], targets: Sequence[Targets], dropout: float
    ) -> Iterator[torch.Tensor]:
        self.links.dropout = dropout
        device = self.calibration.device
        for indices in _similar_shapes(blocks, _BATCH_CELLS):
            batch = BlockBatch.of([blocks[i] for i in indices], device)
            words = self.links(batch)
            logits = {"links": words.links, "related_links": words.related}
            if any(targets[i].pair_weight for i in indices):
                phrases = self.phrases(batch, words)
                logits |= {"pairs": phrases.pairs, "related_pairs": phrases.related}
            pair_weights = pad([np.full((1, 1), targets[i].pair_weight) for i in indices], device)
            total = torch.zeros((), device=device)
            for name, values in logits.items():
                gold = pad([getattr(targets[i], name) for i in indices], device, UNKNOWN)
                weights = (gold != UNKNOWN) * self.loss_weights[name]
                weights = weights * pair_weights if name.endswith("pairs") else weights
                total += binary_cross_entropy_with_logits(values, gold, weights, reduction="sum")
            yield total / 500  # about the words of a batch


def _similar_shapes(blocks: Sequence[Block], budget: int) -> Iterator[list[int]]:
    """Batches of blocks; a new one starts where padding would cost more than it does."""
    shapes = [(len(source.words), len(target.words)) for source, target in blocks]
    batch: list[int] = []
    rows = columns = 0
    for index in sorted(range(len(blocks)), key=shapes.__getitem__):
        n, m = shapes[index]
        cells = (len(batch) + 1) * max(rows, n) * max(columns, m)
        padding = cells - len(batch) * rows * columns - n * m
        if batch and (cells > budget or padding > budget / 30):
            yield batch
            batch, rows, columns = [], 0, 0
        batch.append(index)
        rows, columns = max(rows, n), max(columns, m)
    if batch:
        yield batch
