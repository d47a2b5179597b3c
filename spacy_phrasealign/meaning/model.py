"""The relation head with its weights: where the meaning differs, at next to no cost."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..devices import current_device
from ..encoding.encoder import Encoder
from ..models.relation import COUPLES, RelationHead
from ..weights import FOLDER, dump_weights, load_weights, read_weights
from ..weights.presets import PRESETS
from .bags import Lesson, bag_loss
from .case import Case, Item
from .evidence import N_FEATURES
from .matches import Words
from .relate import with_differences
from .suspects import Suspect

KIND = "relation"
LAYERS = [0, -1]  # of the encoder's: the words alone, and in their sentence

_ITEMS_AT_ONCE = 64


class RelationModel:
    """Until weights are loaded, it has the bundled ones for its encoder.

    For any other encoder those are the default preset's, which then do without word vectors.
    """

    def __init__(self, encoder: Encoder, is_trainable: bool = True):
        self.encoder, self.is_trainable = encoder, is_trainable
        self._network: RelationHead | None = None
        self._info: dict[str, Any] = {}

    @property
    def network(self) -> RelationHead:
        if self._network is None:
            fitting = (
                p
                for p in PRESETS.values()
                if self._is_own(p.encoder["expected"], p.encoder["layers"])
            )
            self.load(read_weights(FOLDER / next(fitting, PRESETS["default"]).relation))
        assert self._network is not None
        return self._network.to(current_device())

    def relate(self, drafts: Sequence[Draft]) -> list[Alignment]:
        cases = list(map(Case.of, drafts))
        with torch.no_grad():
            scores = self.logits([item for case in cases for item in case.items]).sigmoid()
        return [
            with_differences(case.draft, case.differences(own))
            for case, own in zip(cases, by_case(cases, scores.tolist()), strict=True)
        ]

    def logits(self, items: Sequence[Item], dropout: float = 0.0) -> torch.Tensor:
        device = current_device()
        parts = [torch.zeros(0, device=device)]
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            batch, network = items[start : start + _ITEMS_AT_ONCE], self.network
            trained_on = self._info["encoder"]
            readable = self._is_own(trained_on["fingerprint"], trained_on["layers"])
            inputs = (tensor.to(device) for tensor in plain_inputs(batch))
            parts.append(network(*inputs, pooled_vectors(batch) if readable else None, dropout))
        return torch.cat(parts)

    def add_gradients(self, lessons: Sequence[Lesson], dropout: float) -> float:
        bags = [bag for lesson in lessons for bag in lesson.bags]
        if not bags:
            return 0.0
        items = [case.items[n] for case, own in lessons for bag in own for n in bag.items]
        loss = bag_loss(self.logits(items, dropout), bags) / len(bags)
        loss.backward()
        return loss.item()

    def dump(self) -> bytes:
        return dump_weights(self.network, self._info)

    def load(self, data: bytes) -> None:
        tensors, self._info = load_weights(data, kind=KIND)
        with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
            network = RelationHead(**self._info["network"])
        network.load_state_dict(tensors)
        self._network = network

    def _is_own(self, fingerprint: str, layers: Sequence[int]) -> bool:
        own = self.encoder.description
        return (own["fingerprint"], own["layers"]) == (fingerprint, list(layers))


def by_case(cases: Sequence[Case], values: Sequence[Any]) -> list[Sequence[Any]]:
    """Split what was found for the items of all cases."""
    ends = list(accumulate(len(case.items) for case in cases))
    return [values[end - len(case.items) : end] for case, end in zip(cases, ends, strict=True)]


def plain_inputs(items: Sequence[Item]) -> tuple[torch.Tensor, torch.Tensor]:
    features = np.array([item.features for item in items], np.float32).reshape(-1, N_FEATURES)
    is_swap = np.array([item.suspect.form == "swap" for item in items], bool)
    return torch.from_numpy(features), torch.from_numpy(is_swap)


def pooled_vectors(items: Sequence[Item]) -> torch.Tensor:
    """(items, COUPLES, 2, layers, width)."""
    rows: list[torch.Tensor] = []
    sizes, tables = [], {}
    for matching, suspect, _ in items:
        if matching not in tables:
            tables[matching] = [side.vectors for side in matching.sides]
        for couple in _couples(suspect):
            for table, words in zip(tables[matching], couple, strict=True):
                sizes.append(len(words))
                rows += [table[words]] if words else []
    chosen = torch.cat(rows)[:, LAYERS]
    offsets = torch.tensor([0, *accumulate(sizes)][:-1], device=chosen.device)
    numbers = torch.arange(len(chosen), device=chosen.device)
    means = embedding_bag(numbers, chosen.flatten(1).float(), offsets, mode="mean")
    return means.view(len(items), COUPLES, 2, *chosen.shape[1:])


def _couples(suspect: Suspect) -> list[Words]:
    """Of a swap: the two runs that changed places, each with the other, and what lies between."""
    if suspect.form != "swap":
        return [suspect.words] + [([], [])] * (COUPLES - 1)
    a, b, _ = suspect.exchanged
    first, *between, last = suspect.runs[a : b + 1]
    old, new = ([word for run in between for word in run[side]] for side in (0, 1))
    return [first, last, (first[0], last[1]), (old, new)]
