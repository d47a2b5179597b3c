"""The multilingual judge's network: the odds that a word is where a translation goes wrong."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn import functional

from ...weights import FOLDER, load_weights, read_weights

KIND = "multilingual-judge"

_HIDDEN, _READ = 48, 16


class WordHead(nn.Module):
    """`width` is that of the checker's states. With 0 it does without them."""

    def __init__(self, features: int, width: int):
        super().__init__()
        self.describe = nn.Linear(features, _HIDDEN)
        self.read = nn.Linear(width, _READ) if width else None
        self.join = nn.Linear(_HIDDEN + _READ * bool(width), _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 1)

    def forward(self, features: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        parts = [functional.gelu(self.describe(features))]
        parts += [self.read(states)] if self.read else []
        hidden = functional.dropout(torch.cat(parts, 1), 0.2, self.training)
        return self.output(functional.gelu(self.join(hidden)))[:, 0].float() - 4


class Committee(nn.Module):
    """Heads that each learnt from other folds. Under `doubt` a passage is cleared."""

    centre: torch.Tensor
    spread: torch.Tensor
    line: torch.Tensor

    def __init__(self, names: Sequence[str], width: int, heads: int, doubt: float = 0.0):
        super().__init__()
        self.names, self.width, self.doubt = list(names), width, doubt
        self.heads = nn.ModuleList(WordHead(len(names), width) for _ in range(heads))
        self.register_buffer("centre", torch.zeros(len(names) + width))
        self.register_buffer("spread", torch.ones(len(names) + width))
        self.register_buffer("line", torch.tensor([1.0, 0.0]))

    def forward(self, columns: Mapping[str, torch.Tensor], states: torch.Tensor) -> torch.Tensor:
        """Each word's logit."""
        inputs = self.standard(torch.stack([columns[name] for name in self.names], 1), states)
        return torch.stack([head(*inputs) for head in self.heads]).mean(0)

    def standard(self, features: torch.Tensor, states: torch.Tensor) -> list[torch.Tensor]:
        inputs = (torch.cat([features, states[:, : self.width]], 1) - self.centre) / self.spread
        return list(inputs.split([len(self.names), self.width], 1))

    def chance(self, logits: torch.Tensor) -> float:
        """That some of these words are wrong. Their odds add up, and a line calibrates the sum."""
        return float((self.line[0] * logits.logsumexp(0) + self.line[1]).sigmoid())


class MultilingualJudge(NamedTuple):
    """`full` knows this encoder, and the checker with this fingerprint. `portable` takes any."""

    full: Committee
    portable: Committee
    encoder: dict[str, Any]
    checker: str


@cache
def load_judge(path: Path = FOLDER / f"{KIND}.safetensors") -> MultilingualJudge:
    """It is small, and stays on the CPU."""
    tensors, info = load_weights(read_weights(path), kind=KIND)
    with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
        both = {name: Committee(**own) for name, own in info["networks"].items()}
    nn.ModuleDict(both).eval().requires_grad_(False).load_state_dict(tensors)
    return MultilingualJudge(both["full"], both["portable"], info["encoder"], info["checker"])
