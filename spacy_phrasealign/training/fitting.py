"""The training loop of the teacher and its students, whose labels `spacy train` cannot carry."""

import logging
import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from spacy.util import minibatch
from thinc.api import PyTorchShim
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..comparing.blocks import block_of
from ..corpora.gold import GoldPair
from ..devices import current_device
from ..errors import ModelError
from ..evaluation.counts import precision_and_recall
from ..models.types import Block, Targets
from ..phrase.targets import targets_of
from ..pipeline.phrase_aligner import PhraseAligner
from ..pipeline.registered import make_muon
from .gold import gold_docs

logger = logging.getLogger(__name__)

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


def precision(bfloat16: bool) -> torch.autocast:
    return torch.autocast(current_device().type, torch.bfloat16, enabled=bfloat16)


def rate_at(step: int, steps: int) -> float:
    return min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)


def fit(
    network: torch.nn.Module,
    add_gradients: Callable[[int], float],
    checkpoint: Callable[[torch.nn.Module], object],
    steps: int,
    learn_rate: float,
    *,
    average: bool,
    bfloat16: bool,
) -> None:
    """With `average`, the network ends as the moving average that `checkpoint` gets too."""
    shim, optimizer = PyTorchShim(network), make_muon(learn_rate, _DECAY)
    keep = max(0.0, 1 - 1 / (_AVERAGED_SHARE * steps)) if average else 0.0
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(keep))
    total = 0.0
    for step in range(steps):
        network.train()
        with precision(bfloat16):
            total += add_gradients(step)
        if not math.isfinite(total):
            raise ModelError(
                f"The loss is {total} at step {step + 1}. Lower the learning rate, or train "
                "without --bfloat16."
            )
        optimizer.learn_rate = learn_rate * rate_at(step, steps)
        shim.finish_update(optimizer)
        averaged.update_parameters(network)
        if (step + 1) * _CHECKPOINTS % steps < _CHECKPOINTS:
            network.eval()
            logger.info(
                "step %d: loss %.1f; %s", step + 1, total, checkpoint(averaged.module.eval())
            )
            total = 0.0
    network.load_state_dict(averaged.module.state_dict())
