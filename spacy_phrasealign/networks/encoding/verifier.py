"""Small networks on the reader's states: is a claim backed, and which of its words are not?"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ...weights import FOLDER, load_weights, read_weights
from .reader import LAYERS, Reading

KIND = "verifier"

_HIDDEN = 48
# The reader's own answer keeps a share, since it has seen more kinds of text than the heads.
_READERS_SHARE = 0.15
_BLAMED = 0.2  # of the chance of the word that is most to blame
_MAX_COUNTED = 32  # claims of a text; the calibration has seen none with more
_MAX_LOGIT = 30


class Inputs(NamedTuple):
    """A row for each word of some claims, but `logits` and `sizes` have one for each claim."""

    states: torch.Tensor
    marks: torch.Tensor
    logits: torch.Tensor
    sizes: torch.Tensor


def log_sum_exp(logits: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    """Of each run of these sizes."""
    sums = logits.new_zeros(len(sizes))
    return sums.index_add(
        0, torch.repeat_interleave(sizes), logits.clamp(max=_MAX_LOGIT).exp()
    ).log()


class Head(nn.Module):
    def __init__(self, width: int, marks: int):
        super().__init__()
        self.project = nn.Linear(len(LAYERS) * width, _HIDDEN, bias=False)
        self.plain, self.mix = nn.Linear(marks + 3, _HIDDEN), nn.Linear(4 * _HIDDEN, _HIDDEN)
        self.word, self.claim = nn.Linear(_HIDDEN, 1), nn.Linear(5, 1)

    def forward(self, inputs: Inputs, dropout: float = 0.0) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits against each claim, and against each word."""
        states, marks, sizes = inputs.states, inputs.marks, inputs.sizes
        logits, owners = inputs.logits / 3, torch.repeat_interleave(sizes)
        projected = functional.linear(states, self.project.weight.to(states)).float()
        plain = self.plain(torch.cat([2 * marks, logits[owners]], 1))
        x = functional.gelu(functional.dropout(projected, dropout) + plain)
        means = x.new_zeros(len(sizes), _HIDDEN).index_add(0, owners, x) / sizes[:, None]
        beside = [x.roll(step, 0) * (owners == owners.roll(step))[:, None] for step in (1, -1)]
        beside[0][0] = beside[1][-1] = 0  # what rolled round
        x = x + functional.gelu(self.mix(torch.cat([x, *beside, means[owners]], 1)))
        words = self.word(functional.dropout(x, dropout / 2))[:, 0]
        pooled = torch.stack([log_sum_exp(words, sizes), sizes.log() - 3], 1)
        return self.claim(torch.cat([pooled, logits], 1))[:, 0], words


class Verifier(nn.Module):
    """`line` calibrates: its weights are for a claim's logit, and for the length of its text."""

    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, width: int, marks: int, heads: int):
        super().__init__()
        self.sizes = {"width": width, "marks": marks, "heads": heads}
        self.heads = nn.ModuleList(Head(width, marks) for _ in range(heads))
        self.line = nn.Linear(2, 1)
        self.register_buffer("centre", torch.zeros(len(LAYERS) * width))
        self.register_buffer("spread", torch.ones(len(LAYERS) * width))

    def inputs(self, reading: Reading, marks: Sequence[Sequence[bool]]) -> Inputs:
        states = (reading.states[1:].flatten(1) - self.centre) / self.spread
        sizes = torch.tensor([len(marks)])
        return Inputs(states, torch.tensor(marks).float(), reading.logits[None], sizes)

    @torch.no_grad()
    def answer(
        self, reading: Reading, marks: Sequence[Sequence[bool]], count: int
    ) -> tuple[float, np.ndarray]:
        """The chance that it is backed, as one of `count` claims; and the words most to blame."""
        inputs = self.inputs(reading, marks)
        answers = zip(*(head(inputs) for head in self.heads), strict=True)
        claims, words = (torch.stack(own).mean(0) for own in answers)
        against = self.line(line_inputs(float(with_readers_answer(claims, inputs)), count))
        chances = words.sigmoid()
        return 1 - float(against.sigmoid()), (chances >= _BLAMED * chances.max()).numpy()


def with_readers_answer(against: torch.Tensor, inputs: Inputs) -> torch.Tensor:
    return against.lerp(inputs.logits[:, 1:].logsumexp(1) - inputs.logits[:, 0], _READERS_SHARE)


def line_inputs(against: float, count: int) -> torch.Tensor:
    """Among many true claims, some will look doubtful by chance."""
    return torch.tensor([against, math.log(min(count, _MAX_COUNTED))])


@cache
def load_verifier(path: Path = FOLDER / f"{KIND}.safetensors") -> Verifier:
    tensors, info = load_weights(read_weights(path), kind=KIND)
    with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
        verifier = Verifier(**info["network"])
    verifier.load_state_dict(tensors)
    return verifier
