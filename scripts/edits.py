"""Train the network that draws the borders of edits, as a CRF over each pair's lattice.

It learns only to group the links that the aligner gives. The aligner learns nothing here.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.gold.revision_metrics import Tally, edit_ranges, tally_edits
from benchmarks.gold.revisions import Revision
from spacy_phrasealign.alignment import Alignment
from spacy_phrasealign.alignment.editing.features import describe
from spacy_phrasealign.alignment.editing.lattice import Lattice
from spacy_phrasealign.alignment.editing.matching import Units
from spacy_phrasealign.alignment.editing.terms import TermPair
from spacy_phrasealign.alignment.edits import flat_edits
from spacy_phrasealign.memo import compiled

from .symmetric import SidesNetwork, mean_of_several

_WIDTH = 32
_EPOCHS, _BATCH, _LEARN_RATE, _WEIGHT_DECAY = 12, 16, 5e-3, 0.1
# What an edit is worth if it is in the gold, if it is not, and if it rightly keeps.
_RIGHT, _WRONG, _KEPT = 1.0, -0.4, 0.1
# Scaled by this, worth outweighs any score: the gold itself is not always in the lattice.
_DECISIVE = 50


Graph = tuple[np.ndarray, ...]


class _Item(NamedTuple):
    own: torch.Tensor
    shared: torch.Tensor
    graph: Graph
    worth: np.ndarray


def train_edits(alignments: Sequence[Alignment], revisions: Sequence[Revision]) -> SidesNetwork:
    return _train(list(map(_item, alignments, revisions)))


def cross_validate(
    alignments: Sequence[Alignment], revisions: Sequence[Revision], folds: int
) -> Tally:
    items, tallies = list(map(_item, alignments, revisions)), []
    for fold in range(folds):
        scorer = _train([item for n, item in enumerate(items) if n % folds != fold]).scorer()
        for alignment, revision in zip(
            alignments[fold::folds], revisions[fold::folds], strict=True
        ):
            found = edit_ranges(flat_edits(alignment.relations, scorer))
            tallies.append(tally_edits(found, revision.alternatives))
    return Tally.total(tallies)


def _item(alignment: Alignment, revision: Revision) -> _Item:
    pair = TermPair(alignment.relations)
    lattice = Lattice.of_all(Units(pair))
    gold = set(map(pair.covering, revision.alternatives[0]))
    edited = {term for ranges in gold for term in range(*ranges[0])}
    kept = {unit.ranges for unit in lattice.steady if unit.kept}
    worth = [
        _KEPT * edited.isdisjoint(range(*r[0])) if r in kept else _RIGHT if r in gold else _WRONG
        for r in lattice.edits
    ]
    starts, ends, edits = zip(*lattice.steps, strict=True)
    flat = [number for own in edits for number in own]
    graph = starts, ends, np.cumsum([0, *map(len, edits)]), flat
    own, shared = map(torch.from_numpy, describe(lattice.units, lattice.edits))
    return _Item(own, shared, tuple(np.array(part, np.int64) for part in graph), np.array(worth))


def _train(items: Sequence[_Item]) -> SidesNetwork:
    return mean_of_several(partial(_train_one, items))


def _train_one(items: Sequence[_Item]) -> SidesNetwork:
    network = SidesNetwork(items[0].own[0].numel() + items[0].shared.shape[1], _WIDTH)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY)
    batches = [b for _ in range(_EPOCHS) for b in torch.randperm(len(items)).split(_BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARN_RATE, len(batches))
    for numbers in batches:
        batch = [items[number] for number in numbers.tolist()]
        scores = network(torch.cat([i.own for i in batch]), torch.cat([i.shared for i in batch]))
        parts = scores.detach().double().split([len(item.worth) for item in batch])
        gradients = [  # of the softmax-margin loss
            marginals(item.graph, own.numpy() - item.worth)
            - marginals(item.graph, own.numpy() + _DECISIVE * item.worth)
            for item, own in zip(batch, parts, strict=True)
        ]
        optimizer.zero_grad()
        scores.backward(torch.from_numpy(np.concatenate(gradients)).float() / _BATCH)
        optimizer.step()
        schedule.step()
    return network


@compiled
def marginals(graph: Graph, scores: np.ndarray) -> np.ndarray:
    """Each edit's chance to be on the path. Step n holds `edits[bounds[n] : bounds[n + 1]]`."""
    starts, ends, bounds, edits = graph
    steps, last = len(starts), ends.max()
    weights = np.zeros(steps)
    for n in range(steps):
        weights[n] = scores[edits[bounds[n] : bounds[n + 1]]].sum()
    forward, backward = np.full(last + 1, -np.inf), np.full(last + 1, -np.inf)
    forward[0] = backward[last] = 0
    for n in range(steps):
        forward[ends[n]] = np.logaddexp(forward[ends[n]], forward[starts[n]] + weights[n])
    chances = np.zeros(len(scores))
    for n in range(steps - 1, -1, -1):
        onward = weights[n] + backward[ends[n]]
        backward[starts[n]] = np.logaddexp(backward[starts[n]], onward)
        for edit in edits[bounds[n] : bounds[n + 1]]:
            chances[edit] += np.exp(forward[starts[n]] + onward - forward[last])
    return chances
