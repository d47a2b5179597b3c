"""How Arase and Tsujii (2020) train: the optimizer, its warm-up, and when to stop."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import torch
from thinc.api import Optimizer

_MIN_LOSS_CHANGE = 0.005


def squared_warmup(rate: float, steps: int) -> Iterator[float]:
    """The authors' code applies a linear warm-up twice."""
    return (rate * min(step / steps, 1.0) ** 2 for step in count(1))


class AdamW(Optimizer):
    """torch's AdamW for a model that calls `step`, and Thinc's for any other.

    Thinc takes one tensor at a time, so it clips each alone, and a GPU waits for every norm.
    """

    def for_model(self, model_id: int, weights: Sequence[torch.nn.Parameter]) -> torch.optim.AdamW:
        optimizers = vars(self).setdefault("of_models", {})
        known = optimizers[model_id].param_groups[0]["params"] if model_id in optimizers else []
        if list(map(id, known)) != list(map(id, weights)):  # loading weights makes new tensors
            optimizers[model_id] = torch.optim.AdamW(
                weights, betas=(self.b1, self.b2), eps=self.eps, weight_decay=self.L2, fused=True
            )
        return optimizers[model_id]

    def step(self, model_id: int, weights: Sequence[torch.nn.Parameter]) -> None:
        optimizer = self.for_model(model_id, weights)
        optimizer.param_groups[0]["lr"] = self.learn_rate
        torch.nn.utils.clip_grad_norm_(weights, self.grad_clip or math.inf)
        optimizer.step()
        optimizer.zero_grad()


class Progress:
    """Turns validation losses into the score by which `spacy train` saves and stops.

    Of the checkpoints with the best score, it keeps the last, and counts its patience from
    the first. So a new minimum that gains too little ties with the last one that gained enough.
    """

    lowest = level = math.inf

    def score(self, loss: float) -> float:
        if math.isnan(loss):
            return -math.inf
        if loss > self.lowest:
            return -loss - _MIN_LOSS_CHANGE
        self.lowest = loss
        if loss < self.level - _MIN_LOSS_CHANGE:
            self.level = loss
        return -self.level
