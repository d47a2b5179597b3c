"""The default checker, tuned to say of each word of two marked texts whether it is a change."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn

from ...weights import FOLDER, load_weights, read_weights
from .low_rank import LowRankChange

KIND = "judge"
_HIDDEN = 128


class Marked(NamedTuple):
    """The words of two texts, and for each word its marks, as the bits of a number."""

    words: tuple[list[str], list[str]]
    marks: tuple[list[int], list[int]]


class Pieces(NamedTuple):
    """`owners` number each piece's word, through both texts. -1 is no word."""

    ids: list[int]
    marks: list[int]
    owners: list[int]


def pieces_of(tokenizer: Any, marked: Marked) -> Pieces:
    old, new = ([word.encode("utf-8", "replace").decode() for word in own] for own in marked.words)
    row = tokenizer.encode(old, new, is_pretokenized=True)
    places = zip(row.word_ids, row.sequence_ids, strict=True)
    owners = [-1 if word is None else word + side * len(old) for word, side in places]
    marks = [*marked.marks[0], *marked.marks[1], 0]
    return Pieces(row.ids, [marks[owner] for owner in owners], owners)


class Judge(nn.Module):
    """What is added to the checker, but for the change of its weights."""

    def __init__(self, width: int, marks: int):
        super().__init__()
        self.sizes = {"width": width, "marks": marks}
        self.marks = nn.Parameter(torch.zeros(marks, width))
        self.piece, self.whole = nn.Linear(width, _HIDDEN), nn.Linear(width, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 2)

    def embed(self, marks: torch.Tensor) -> torch.Tensor:
        """What is added to the embeddings of pieces with these marks."""
        bits = marks[..., None] >> torch.arange(len(self.marks), device=marks.device) & 1
        return bits.float() @ self.marks

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """From the last states (..., pieces, width): logits for a change by wording, by order."""
        whole = self.whole(states[..., :1, :])
        return self.output(nn.functional.gelu(self.piece(states) + whole))


class Tuning(NamedTuple):
    """`checker` is its model's fingerprint. `slope` calibrates logits. Under `doubt` is cleared."""

    judge: Judge
    change: LowRankChange
    checker: str
    slope: float
    doubt: float


@cache
def load_tuning(path: Path = FOLDER / f"{KIND}.safetensors") -> Tuning:
    tensors, info = load_weights(read_weights(path), kind=KIND)
    change = {name: tensors.pop(name) for name in list(tensors) if name.startswith("layer.")}
    with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
        judge = Judge(info["network"]["width"], info["network"]["marks"])
    judge.load_state_dict({name: tensors[name] for name in judge.state_dict()})
    return Tuning(judge, LowRankChange(change), info["checker"], info["slope"], info["doubt"])
