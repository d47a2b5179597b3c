"""The averaged structured perceptron (Collins 2002) that scores the joint aligner's edits."""

import numpy as np
import torch

from .arc_features import N_ARC_FEATURES
from .edit_features import N_EDIT_FEATURES


class Perceptron(torch.nn.Module):
    """Phrase edit weights come first, then arc edit weights. Only their average is saved."""

    average: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("average", torch.zeros(N_EDIT_FEATURES + N_ARC_FEATURES, device="cpu"))
        self._current: np.ndarray | None = None
        self._steps = 0

    @property
    def current(self) -> np.ndarray:
        """The weights that training decodes with."""
        if self._current is None:
            self._current = self.average.numpy().copy()
        return self._current

    def step(self, difference: np.ndarray) -> None:
        """Take one example's gold features less its predicted ones, zero if it was right."""
        self.current[:] += difference
        self._steps += 1
        self.average += (torch.from_numpy(self.current) - self.average) / self._steps
