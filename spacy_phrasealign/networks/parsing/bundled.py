"""The default parser: our own weights for benepar's network, on the shared word vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ...devices import current_device
from ...text.tree import Bracket
from ...text.words import Segment
from ...weights import dump_weights, load_weights, read_weights
from ..encoding.encoder import Encoder
from .network import ParserNetwork


def load_network(data: bytes) -> tuple[ParserNetwork, dict[str, Any]]:
    """The network in a weights file, and the encoder that it was trained on."""
    tensors, info = load_weights(data)
    with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
        network = ParserNetwork(**info["network"])
    network.load_state_dict(tensors)
    return network.eval().to(current_device()), info["encoder"]


class BundledParser:
    def __init__(self, weights: Path, encoder: Encoder):
        self.weights, self.encoder = weights, encoder
        self._network: ParserNetwork | None = None

    @property
    def network(self) -> ParserNetwork:
        if self._network is None:
            self.from_bytes(read_weights(self.weights))
        assert self._network is not None
        return self._network.to(current_device())

    def __call__(
        self, segments: Sequence[Segment], vectors: Sequence[torch.Tensor]
    ) -> list[list[Bracket]]:
        return self.network.parse(vectors) if segments else []

    def to_bytes(self) -> bytes:
        info = {"network": self.network.config, "encoder": self.encoder.description}
        return dump_weights(self.network, info, half=True)

    def from_bytes(self, data: bytes) -> None:
        network, trained_on = load_network(data)
        self.encoder.require(trained_on, "The bundled parser")
        self._network = network
