"""What every parser offers."""

from collections.abc import Sequence
from typing import Protocol

import torch

from ..encoding.encoder import Encoder
from ..tree import Bracket
from ..words import Segment


class Parser(Protocol):
    @property
    def encoder(self) -> Encoder | None:
        """The encoder whose word vectors it reads, if it reads any."""

    def __call__(
        self, segments: Sequence[Segment], vectors: Sequence[torch.Tensor]
    ) -> list[list[Bracket]]:
        """Each segment's brackets, outer first."""

    def to_bytes(self) -> bytes: ...

    def from_bytes(self, data: bytes) -> None: ...
