"""Train the network that draws the borders of edits, as a CRF over each pair's lattice.

It learns only to group the links that the aligner gives. The aligner learns nothing here.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from torch import nn

from ..alignment import Alignment
from ..alignment.editing.features import describe
from ..alignment.editing.lattice import Lattice
from ..alignment.editing.matching import Units
from ..alignment.editing.model import KIND, EditScorer, score_edits
from ..alignment.editing.terms import TermPair
from ..alignment.edits import flat_edits
from ..corpora.revisions import Revision
from ..evaluation.revisions import Tally, edit_ranges, tally_edits
from ..memo import compiled
from ..pipeline.base import Aligner
from ..weights import dump_weights

_MEMBERS, _WIDTH = 5, 32
_EPOCHS, _BATCH, _LEARN_RATE, _WEIGHT_DECAY, _DROPOUT = 12, 16, 5e-3, 0.1, 0.2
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


class EditNetwork(nn.Module):
    """`score_edits`, in torch."""

    def __init__(self, inputs: int, width: int):
        super().__init__()
        self.hidden, self.output = nn.Linear(inputs, width), nn.Linear(width, 1)

    def forward(self, own: torch.Tensor, shared: torch.Tensor) -> torch.Tensor:
        inputs = torch.stack([torch.cat([o.flatten(1), shared], 1) for o in (own, own.flip(1))])
        hidden = nn.functional.dropout(self.hidden(inputs).relu(), _DROPOUT, self.training)
        return self.output(hidden).sum(0)[:, 0]

    def scorer(self) -> EditScorer:
        return partial(score_edits, {k: v.numpy() for k, v in self.state_dict().items()})

    def to_bytes(self) -> bytes:
        return dump_weights(self, {"kind": KIND})


def align_revisions(aligner: Aligner, revisions: Sequence[Revision]) -> list[Alignment]:
    """On the corpus's own tokens."""
    docs = ([Doc(aligner.vocab, words) for words in revision[:2]] for revision in revisions)
    return list(aligner.align_pairs(docs, annotate=False))


def train_edits(alignments: Sequence[Alignment], revisions: Sequence[Revision]) -> EditNetwork:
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


def _train(items: Sequence[_Item]) -> EditNetwork:
    """The mean of several networks, which is one wider network."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        members = [_train_one(items) for _ in range(_MEMBERS)]
        merged = EditNetwork(members[0].hidden.in_features, _MEMBERS * _WIDTH)
    merged.load_state_dict(
        {
            "hidden.weight": torch.cat([m.hidden.weight for m in members]),
            "hidden.bias": torch.cat([m.hidden.bias for m in members]),
            "output.weight": torch.cat([m.output.weight for m in members], 1) / _MEMBERS,
            "output.bias": torch.stack([m.output.bias for m in members]).mean(0),
        }
    )
    return merged.eval()


def _train_one(items: Sequence[_Item]) -> EditNetwork:
    network = EditNetwork(items[0].own[0].numel() + items[0].shared.shape[1], _WIDTH)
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
