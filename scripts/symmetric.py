"""The network of `networks/symmetric.py` in torch, to train it."""

from collections.abc import Callable
from functools import partial

import torch
from torch import nn

from spacy_phrasealign.networks.symmetric import SidesScorer, score_sides
from spacy_phrasealign.weights import dump_weights

_MEMBERS, _DROPOUT = 5, 0.2


class SidesNetwork(nn.Module):
    def __init__(self, inputs: int, width: int):
        super().__init__()
        self.hidden, self.output = nn.Linear(inputs, width), nn.Linear(width, 1)

    def forward(self, own: torch.Tensor, shared: torch.Tensor) -> torch.Tensor:
        inputs = torch.stack([torch.cat([o.flatten(1), shared], 1) for o in (own, own.flip(1))])
        hidden = nn.functional.dropout(self.hidden(inputs).relu(), _DROPOUT, self.training)
        return self.output(hidden).sum(0)[:, 0]

    def scorer(self) -> SidesScorer:
        return partial(score_sides, {k: v.numpy() for k, v in self.state_dict().items()})

    def to_bytes(self, kind: str) -> bytes:
        return dump_weights(self, {"kind": kind})


def mean_of_several(train: Callable[[], SidesNetwork]) -> SidesNetwork:
    """The mean of several networks, which is one wider network."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        members = [train() for _ in range(_MEMBERS)]
        first = members[0].hidden
        merged = SidesNetwork(first.in_features, _MEMBERS * first.out_features)
    merged.load_state_dict(
        {
            "hidden.weight": torch.cat([m.hidden.weight for m in members]),
            "hidden.bias": torch.cat([m.hidden.bias for m in members]),
            "output.weight": torch.cat([m.output.weight for m in members], 1) / _MEMBERS,
            "output.bias": torch.stack([m.output.bias for m in members]).mean(0),
        }
    )
    return merged.eval()
