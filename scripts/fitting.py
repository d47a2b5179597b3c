"""The training loop of distillation, whose labels `spacy train` cannot carry."""

import logging
import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from spacy.util import minibatch
from thinc.api import Optimizer, get_current_ops, torch2xp, xp2torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from spacy_phrasealign.aligners.blocks import block_of
from spacy_phrasealign.aligners.phrase.targets import targets_of
from spacy_phrasealign.corpora.counts import precision_and_recall
from spacy_phrasealign.corpora.gold import GoldPair
from spacy_phrasealign.devices import current_device
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.networks.scoring.types import Block, Targets
from spacy_phrasealign.pipeline.gold import gold_docs
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.pipeline.registered import make_muon

logger = logging.getLogger(__name__)

Precision = Literal["float32", "bfloat16"]

CHECKED_ON = ("mtref", "edinburgh", "rte")

_DECAY = 0.1
_AVERAGED_SHARE = 0.125  # of the steps
_WARM_UP_STEPS = 50
_SORTED_TOGETHER = 1024
_CHECKPOINTS = 6


class Item(NamedTuple):
    block: Block
    targets: Targets

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.block.source.words), len(self.block.target.words)


def items_of(aligner: PhraseAligner, pairs: Sequence[GoldPair]) -> list[Item]:
    """The longer text comes first, so that a batch needs less padding."""
    turned = (p.mirrored() if len(p.source.words) < len(p.target.words) else p for p in pairs)
    items = []
    for batch in minibatch(turned, 500):
        for docs, pair in zip(list(gold_docs(aligner, batch)), batch, strict=True):
            block = block_of(aligner.prepare(docs))
            items.append(Item(block, targets_of(block, pair)))
    return items


def endless_batches(items: Sequence[Item], words: int, seed: int) -> Iterator[list[Item]]:
    """Epoch after epoch, batches of about `words` words whose pairs have like shapes."""
    rng = random.Random(seed)
    while True:
        batches: list[list[Item]] = []
        for pool in minibatch(rng.sample(items, len(items)), _SORTED_TOGETHER):
            size = words
            for item in sorted(pool, key=_place_by_shape):
                if size >= words:
                    batches.append([])
                    size = 0
                batches[-1].append(item)
                size += sum(item.shape)
        rng.shuffle(batches)
        yield from batches


def _place_by_shape(item: Item) -> tuple[int, int]:
    """Bands of rows, with the columns up one band and down the next."""
    band, columns = item.shape[0] // 3, item.shape[1]
    return band, -columns if band % 2 else columns


def link_f1(chances: Sequence[np.ndarray], items: Sequence[Item]) -> float:
    """Word F1, to follow a run by."""
    rows = [
        precision_and_recall(
            *(set(np.flatnonzero(x)) for x in (own > 0.4, item.targets.links == 1))
        )
        for own, item in zip(chances, items, strict=True)
    ]
    precision, recall, pairs = map(sum, zip(*rows, strict=True))
    return round(200 * precision * recall / max(precision + recall, 1e-9) / pairs, 2)


def computing_in(precision: Precision) -> torch.autocast:
    return torch.autocast(current_device().type, torch.bfloat16, enabled=precision == "bfloat16")


def rate_at(step: int, steps: int) -> float:
    return min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)


def fit(
    network: torch.nn.Module,
    add_gradients: Callable[[int], float],
    checkpoint: Callable[[torch.nn.Module], object],
    steps: int,
    learn_rate: float,
    precision: Precision,
) -> None:
    """The network ends as the moving average that `checkpoint` gets too."""
    optimizer = make_muon(learn_rate, _DECAY)
    keep = max(0.0, 1 - 1 / (_AVERAGED_SHARE * steps))
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(keep))
    total = 0.0
    for step in range(steps):
        network.train()
        with computing_in(precision):
            total += add_gradients(step)
        if not math.isfinite(total):
            raise ModelError(
                f"The loss is {total} at step {step + 1}. Lower the learning rate, or train "
                "in float32."
            )
        optimizer.learn_rate = learn_rate * rate_at(step, steps)
        _take_step(network, optimizer)
        averaged.update_parameters(network)
        if (step + 1) * _CHECKPOINTS % steps < _CHECKPOINTS:
            network.eval()
            logger.info(
                "step %d: loss %.1f; %s", step + 1, total, checkpoint(averaged.module.eval())
            )
            total = 0.0
    network.load_state_dict(averaged.module.state_dict())


def _take_step(network: torch.nn.Module, optimizer: Optimizer) -> None:
    """Thinc's own shim needs CuPy for a GPU. Without it, only this step is taken on the CPU."""
    for name, weight in network.named_parameters():
        if weight.grad is not None:
            arrays: Any = [
                torch2xp(own, ops=get_current_ops()) for own in (weight.data, weight.grad)
            ]
            weight.data = xp2torch(optimizer((0, name), *arrays)[0], device=weight.device)
            weight.grad.zero_()
