"""The averaged structured perceptron (Collins 2002) that scores edits, as a Thinc model."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from thinc.api import Model

from ...errors import ModelError
from ...networks.scoring.types import UNTRAINED, no_backprop
from ...weights import dump_weights, load_weights, read_weights
from ..decoding.ilp import Edits
from .arc_features import N_ARC_FEATURES
from .edit_features import N_EDIT_FEATURES
from .problems import EditTask, box_sums


class Perceptron(torch.nn.Module):
    """Phrase edit weights come first, then arc edit weights. Only their average is saved."""

    average: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("average", torch.zeros(N_EDIT_FEATURES + N_ARC_FEATURES, device="cpu"))
        self._steps = 0

    @cached_property
    def current(self) -> np.ndarray:
        """The weights that training decodes with."""
        return self.average.numpy().copy()

    def step(self, difference: np.ndarray) -> None:
        """Take one example's gold features less its predicted ones, zero if it was right."""
        self.current[:] += difference
        self._steps += 1
        self.average += (torch.from_numpy(self.current) - self.average) / self._steps


class EditModel(Model[list[EditTask], list[Edits]]):
    """features: "classic" or "neural". margin: how much a wrong link is favoured in training."""

    def __init__(self, features: str, margin: float, weights: Path | None = None):
        if features not in ("classic", "neural"):
            raise ValueError(f"Unknown features {features!r}. Choose 'classic' or 'neural'.")
        super().__init__(f"edit_perceptron_{features}", _forward, init=_init)
        self.features, self.margin, self.weights = features, margin, weights
        self.trained: Perceptron | None = None

    @property
    def perceptron(self) -> Perceptron:
        if self.trained is None and self.weights is not None:
            self.load(read_weights(self.weights))
        if self.trained is None:
            raise ModelError(UNTRAINED)
        return self.trained

    @property
    def average(self) -> np.ndarray:
        return self.perceptron.average.numpy()

    def learn(self, task: EditTask, gold: Edits) -> int:
        """One perceptron step. Returns the number of links that it had wrong."""
        wanted = gold.links(task.shape)
        problem = task.problem(self.perceptron.current)
        bonus = self.margin * box_sums(np.where(wanted, -1.0, 1.0), problem.edits)
        found = task.best(problem._replace(edit_scores=problem.edit_scores + bonus))
        wrong = int((found.links(task.shape) != wanted).sum())
        self.perceptron.step((task.features(gold) - task.features(found)) * bool(wrong))
        return wrong

    def dump(self) -> bytes:
        return dump_weights(self.perceptron, {"kind": self.name})

    def load(self, data: bytes) -> None:
        tensors, _ = load_weights(data, kind=self.name)
        self.trained = Perceptron()
        self.trained.load_state_dict(tensors)


def _forward(model: Any, tasks: list[EditTask], is_train: bool) -> tuple[list[Edits], Any]:
    return [task.best(task.problem(model.average)) for task in tasks], no_backprop


def _init(model: Any, X: Any = None, Y: Any = None) -> None:
    if model.trained is None and model.weights is None:
        model.trained = Perceptron()
