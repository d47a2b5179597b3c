"""The relation head with its weights: where the meaning differs, without a check."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.rows import UNSURE, Difference
from ..devices import current_device, to_device
from ..networks.encoding.encoder import Encoder
from ..networks.scoring.relation import COUPLES, RelationHead, bag_loss
from ..weights import FOLDER, dump_weights, load_weights, read_weights
from ..weights.presets import PRESETS, Preset
from .bags import Lesson
from .case import Case, Item, with_differences
from .evidence import N_FEATURES
from .matches import Matching, Words
from .suspects import Suspect
from .unread import needs_reading

KIND = "relation"

_ITEMS_AT_ONCE = 64
_DOUBT = 0.1  # for a head that was stored without such a threshold


class RelationModel:
    """Until weights are loaded, it has the bundled ones for its encoder.

    For any other encoder those are the default preset's, which then do without word vectors.
    A head that is not stored with its component judges only with the encoder that it knows.
    `taught` holds the replacements that it was trained on by a user.
    """

    def __init__(self, encoder: Encoder, is_trainable: bool = True, is_stored: bool = True):
        self.encoder, self.is_trainable, self.is_stored = encoder, is_trainable, is_stored
        self.taught: set[str] = set()
        self._network: RelationHead | None = None
        self._info: dict[str, Any] = {}

    @property
    def fitting(self) -> Preset | None:
        return next((own for own in PRESETS.values() if self._is_own(own.encoder)), None)

    @property
    def network(self) -> RelationHead:
        if self._network is None:
            self.load(read_weights(FOLDER / (self.fitting or PRESETS["default"]).relation))
        assert self._network is not None
        return self._network.to(current_device())

    def relate(self, drafts: Sequence[Draft]) -> list[Alignment]:
        # In two steps, so that a long text's cases are freed before its alignment is built.
        return list(map(with_differences, drafts, self._differences(list(map(Case.of, drafts)))))

    def _differences(self, cases: Sequence[Case]) -> list[list[Difference]]:
        is_able = self.is_stored or self.fitting
        items = [item for case in cases if is_able and case.is_english for item in case.items]
        with torch.no_grad():
            chances = self.logits(items).sigmoid().tolist()
        scores = {
            item.suspect: max(chance, UNSURE * needs_reading(*item[:2]))
            for item, chance in zip(items, chances, strict=True)
        } | self.as_taught(items)
        doubt = self._info.get("doubt", _DOUBT)
        return [case.differences(scores, doubt) for case in cases]

    @torch.no_grad()
    def as_taught(self, items: Sequence[Item]) -> dict[Suspect, float]:
        """The scores of those whose words a user labelled. No other judge has a say on them."""
        known = [item for item in items if self.taught and _spelling(item) in self.taught]
        chances = zip(known, self.logits(known).sigmoid().tolist(), strict=True)
        return {item.suspect: chance * (chance > 0.5) for item, chance in chances}

    def logits(self, items: Sequence[Item], dropout: float = 0.0) -> torch.Tensor:
        device = current_device()
        parts = [torch.zeros(0, device=device)]
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            batch, network = items[start : start + _ITEMS_AT_ONCE], self.network
            readable = self._is_own(self._info["encoder"])
            inputs = (tensor.to(device) for tensor in plain_inputs(batch))
            parts.append(network(*inputs, pooled_vectors(batch) if readable else None, dropout))
        return torch.cat(parts)

    def add_gradients(self, lessons: Sequence[Lesson], dropout: float) -> float:
        bags = [bag for _, own in lessons for bag in own]
        if not bags:
            return 0.0
        items = [case.items[n] for case, own in lessons for bag in own for n in bag.items]
        loss = bag_loss(self.logits(items, dropout), bags) / len(bags)
        loss.backward()
        self.taught.update(_spelling(item) for item in items if item.suspect.form == "replacement")
        return loss.item()

    def dump(self) -> bytes:
        return dump_weights(self.network, self._info | {"taught": sorted(self.taught)})

    def load(self, data: bytes) -> None:
        tensors, info = load_weights(data, kind=KIND)
        with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
            network = RelationHead(**info["network"])
        # Version 3 may hold a judge too, which the tuned checker has replaced.
        network.load_state_dict({name: tensors[name] for name in network.state_dict()})
        self._network, self.taught = network, set(info.get("taught", ()))
        self._info = {key: info[key] for key in info if key not in ("format_version", "judge")}

    def _is_own(self, encoder: Mapping[str, Any]) -> bool:
        """For a preset's encoder, or the one that a head was trained on."""
        own = self.encoder.description
        fingerprint = encoder.get("expected") or encoder["fingerprint"]
        return (own["fingerprint"], own["layers"]) == (fingerprint, list(encoder["layers"]))


def _spelling(item: Item) -> str:
    """The same in either direction, in any inflection, and with any articles."""
    lexicon, sides = item.matching.lexicon, item.matching.spelt(item.suspect.words)
    stems = (" ".join(lexicon.lemma(w) for w in own if w not in lexicon.articles) for own in sides)
    return "\t".join(sorted(stems))


def plain_inputs(items: Sequence[Item]) -> tuple[torch.Tensor, torch.Tensor]:
    features = np.array([item.features for item in items], np.float32).reshape(-1, N_FEATURES)
    is_swap = np.array([item.suspect.form == "swap" for item in items], bool)
    return torch.from_numpy(features), torch.from_numpy(is_swap)


def pooled_vectors(items: Sequence[Item]) -> torch.Tensor:
    """(items, COUPLES, 2, layers, width)."""
    starts: dict[Matching, tuple[int, int]] = {}
    tables: list[torch.Tensor] = []
    rows: list[int] = []
    sizes, total = [], 0
    for matching, suspect, _ in items:
        if matching not in starts:
            tables += [side.vectors for side in matching.sides]
            starts[matching] = total, total + len(tables[-2])
            total += len(tables[-2]) + len(tables[-1])
        for couple in _couples(suspect):
            for start, words in zip(starts[matching], couple, strict=True):
                sizes.append(len(words))
                rows += [start + word for word in words]
    table = torch.cat(tables)
    values = table.index_select(0, to_device(np.array(rows), table.device)).flatten(1).float()
    owners = np.repeat(np.arange(len(sizes)), sizes)
    values /= to_device(np.array(sizes, np.float32)[owners, None], table.device)
    means = values.new_zeros(len(sizes), values.shape[1])
    means.index_add_(0, to_device(owners, table.device), values)
    return means.view(len(items), COUPLES, 2, *table.shape[1:])


def _couples(suspect: Suspect) -> list[Words]:
    """Of a swap: the two runs that changed places, each with the other, and what lies between."""
    if suspect.form != "swap":
        return [suspect.words] + [([], [])] * (COUPLES - 1)
    a, b, _ = suspect.exchanged
    first, *between, last = suspect.runs[a : b + 1]
    old, new = ([word for run in between for word in run[side]] for side in (0, 1))
    return [first, last, (first[0], last[1]), (old, new)]
