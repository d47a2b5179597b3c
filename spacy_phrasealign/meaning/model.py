"""The relation head with its weights and its judge: where the meaning differs."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..devices import current_device
from ..networks.encoding.encoder import Encoder
from ..networks.scoring.relation import COUPLES, Judge, RelationHead
from ..weights import FOLDER, dump_weights, load_weights, read_weights
from ..weights.presets import PRESETS
from .bags import Lesson, bag_loss
from .case import Case, Item, with_differences
from .evidence import N_FEATURES
from .matches import Words
from .suspects import Suspect

KIND = "relation"
LAYERS = [0, -1]  # of the encoder's: the words alone, and in their sentence

_ITEMS_AT_ONCE = 64
_JUDGE = "judge."  # before the names of its tensors
_FALLBACK = "fallback-"  # before the names of files that stand in for what was not saved


class RelationModel:
    """Until weights are loaded, it has the bundled ones for its encoder.

    For any other encoder those are the default preset's, which then do without word vectors.

    is_fallback: for a component that saves no head. Its weights are the same in every release.
    """

    def __init__(self, encoder: Encoder, is_trainable: bool = True, is_fallback: bool = False):
        self.encoder, self.is_trainable, self.is_fallback = encoder, is_trainable, is_fallback
        self._network: RelationHead | None = None
        self._judge: Judge | None = None
        self._trained_on: dict[str, Any] = {}

    @property
    def network(self) -> RelationHead:
        if self._network is None:
            fitting = (p for p in PRESETS.values() if self._is_own(p.encoder))
            name = next(fitting, PRESETS["default"]).relation
            self.load(read_weights(FOLDER / (_FALLBACK + name if self.is_fallback else name)))
        assert self._network is not None
        return self._network.to(current_device())

    @property
    def judge(self) -> Judge:
        self.network  # noqa: B018  (they come in one file)
        if self._judge is None:  # a head of format version 2
            tensors, info = load_weights(read_weights(FOLDER / f"{_FALLBACK}judge.safetensors"))
            self._judge = _judge_of(info["network"], tensors)
        return self._judge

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
            readable = self._is_own(self._trained_on)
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
        return dump_relation(self.network, self.judge, self._trained_on)

    def load(self, data: bytes) -> None:
        tensors, info = load_weights(data, kind=KIND)
        names = [name for name in tensors if name.startswith(_JUDGE)]
        judged = {name.removeprefix(_JUDGE): tensors.pop(name) for name in names}
        with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
            network = RelationHead(**info["network"])
        network.load_state_dict(tensors)
        self._network, self._trained_on = network, info["encoder"]
        self._judge = _judge_of(info["judge"], judged) if judged else None

    def _is_own(self, encoder: Mapping[str, Any]) -> bool:
        """For a preset's encoder, or the one that a head was trained on."""
        own, fingerprint = (
            self.encoder.description,
            encoder.get("expected") or encoder["fingerprint"],
        )
        return (own["fingerprint"], own["layers"]) == (fingerprint, list(encoder["layers"]))


def _judge_of(sizes: dict[str, int], tensors: dict[str, torch.Tensor]) -> Judge:
    """On the CPU, where the checker's answers are: it is tiny."""
    with torch.random.fork_rng(devices=[]):
        judge = Judge(**sizes)
    judge.load_state_dict(tensors)
    return judge.cpu()


def dump_relation(head: RelationHead, judge: Judge, encoder: dict[str, Any]) -> bytes:
    """One file, since a judge is calibrated on its head's logits."""
    info = {"kind": KIND, "network": head.sizes, "judge": judge.sizes, "encoder": encoder}
    return dump_weights(head, info, extra=judge.state_dict(prefix=_JUDGE))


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
