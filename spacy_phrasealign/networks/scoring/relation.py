"""The network that says whether the meaning changed at a place, from what aligning left behind."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

COUPLES = 4

_PROJECTED = 32
_HIDDEN = 96


def _perceptron(inputs: int, hidden: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, hidden // 2), nn.GELU(),
        nn.Linear(hidden // 2, 1),
    )  # fmt: skip


class RelationHead(nn.Module):
    """Reads a place's features, and couples of pooled word vectors, one from each text.

    The vectors are (places, COUPLES, 2, layers, width), and zero where there are no words.
    It also works without them, and so with any encoder.
    """

    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, features: int, layers: int, width: int):
        super().__init__()
        self.sizes = {"features": features, "layers": layers, "width": width}
        self.register_buffer("centre", torch.zeros(layers, width))
        self.register_buffer("spread", torch.ones(layers, width))
        self.project = nn.Linear(layers * width, _PROJECTED, bias=False)
        self._seen = COUPLES * (3 * _PROJECTED + layers) + 1
        # What vectors tell of words in another order has little to do with other words.
        self.words = _perceptron(features + self._seen, _HIDDEN)
        self.order = _perceptron(features + self._seen, _HIDDEN)

    def forward(
        self,
        features: torch.Tensor,
        is_swap: torch.Tensor,
        vectors: torch.Tensor | None,
        dropout: float = 0.0,
    ) -> torch.Tensor:
        if vectors is None:
            seen = features.new_zeros(len(features), self._seen)
        else:
            seen = self._read(vectors, dropout)
        inputs = torch.cat([features, seen], 1)
        return torch.where(is_swap, self.order(inputs)[:, 0], self.words(inputs)[:, 0])

    def _read(self, vectors: torch.Tensor, dropout: float) -> torch.Tensor:
        present = vectors[..., :1, :8].any(-1, keepdim=True) != 0
        used = present.flatten(2).any(2)
        standard = vectors[used].float().sub_(self.centre).div_(self.spread).mul_(present[used])
        lengths = torch.linalg.vector_norm(standard, dim=-1).prod(1).clamp(min=1e-6)
        cosines = torch.linalg.vecdot(*standard.unbind(1)) / lengths
        if dropout:  # one mask for both of a couple, or equal words would look different
            standard *= functional.dropout(torch.ones_like(standard[:1, :1]), dropout)
        old, new = self.project(standard.flatten(-2)).unbind(1)
        learnt = torch.cat([(old - new).abs(), old * new, old + new], -1)
        found = torch.cat([functional.dropout(learnt, dropout), 2 * cosines], 1)
        seen = found.new_zeros(*used.shape, found.shape[1]).index_put((used,), found)
        return torch.cat([seen.flatten(1), used.any(1, keepdim=True)], 1)


class Bag(NamedTuple):
    """A label for some places: whether at least one changed the meaning, or that chance."""

    items: list[int]
    changed: float
    weight: float = 1.0


def bag_loss(logits: torch.Tensor, bags: Sequence[Bag]) -> torch.Tensor:
    """The sum over the bags. `logits` are those of each bag's items in turn."""
    owners = torch.tensor(
        [n for n, bag in enumerate(bags) for _ in bag.items], device=logits.device
    )
    surprise = logits.new_zeros(len(bags)).index_add(0, owners, functional.softplus(logits))
    changed, weights = logits.new_tensor([(bag.changed, bag.weight) for bag in bags]).T
    if_changed = -torch.log(-torch.expm1(-surprise.clamp(min=1e-6)))
    return (weights * surprise.lerp(if_changed, changed)).sum()
