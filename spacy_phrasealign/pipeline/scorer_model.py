"""The Thinc model around a torch scorer, with its encoder and its thresholds."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import torch
from thinc.api import Model, PyTorchShim, get_torch_default_device

from ..encoding.encoder import Encoder
from ..encoding.pairs import PairEncoder, frozen_word_states
from ..errors import ModelError
from ..models.default import LinkPhraseScorer
from ..models.pooled import PooledScorer
from ..models.simmatrix import TripletScorer
from ..models.types import Block, Scorer, Scores, Targets
from ..weights import dump_weights, load_weights


class Thresholds(NamedTuple):
    pairs: float
    links: float


class ScorerModel(Model[list[Block], list[Scores]]):
    """Holds no network until it is initialized, or first used with `weights`.

    settings: the network's arguments, but for "width", which is read off the encoder.
    pair_encoder: a transformer of the scorer's own, which is trained and saved with it.
    """

    def __init__(
        self,
        kind: str,
        encoder: Encoder,
        settings: dict[str, Any],
        threshold: float = 0.5,
        weights: Path | None = None,
        pair_encoder: PairEncoder | None = None,
    ):
        layers = [pair_encoder.layer] if pair_encoder else []
        super().__init__(kind, _forward, init=_init, layers=layers)
        self.pair_encoder = pair_encoder
        self.encoder, self.settings, self.weights = encoder, settings, weights
        self.trained_thresholds = Thresholds(threshold, threshold)

    @property
    def is_trainable(self) -> bool:
        return self.name != "pooled"

    @property
    def network(self) -> Scorer:
        if not self.shims and self.weights is not None:
            self.load(self.weights.read_bytes())
        elif not self.shims and not self.is_trainable:
            self.build()
        elif not self.shims:
            raise ModelError(
                "This aligner's model has no weights. Train it with `spacy train`, or leave "
                "`model` out of its config to use a preset."
            )
        return self.shims[0]._model.to(get_torch_default_device())

    @property
    def thresholds(self) -> Thresholds:
        self.network  # noqa: B018  (they come with the weights)
        return self.trained_thresholds

    def build(self) -> None:
        self._install(self._new_network(self.settings))

    def add_gradients(
        self, blocks: Sequence[Block], targets: Sequence[Targets], dropout: float
    ) -> float:
        """Backpropagate the loss, and return it. `finish_update` then takes the step."""
        network = self.network.train()
        total = 0.0
        try:
            for loss in network.losses(blocks, targets, dropout):
                loss.backward()
                total += loss.item()
        finally:
            network.eval()
        return total

    def mean_loss(self, blocks: Sequence[Block], targets: Sequence[Targets]) -> float:
        """The loss without dropout, and with the same random draws every time."""
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return float(sum(self.network.losses(blocks, targets, 0.0)))

    def dump(self) -> bytes:
        network = self.network
        info = {
            "kind": self.name,
            "network": self.settings,
            "encoder": self.encoder.description,
            "thresholds": self.thresholds._asdict(),
        }
        return dump_weights(network, info)

    def load(self, data: bytes) -> None:
        tensors, info = load_weights(data, kind=self.name)
        self.encoder.require(info["encoder"], "This scorer")
        with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
            network = self._new_network(info["network"])
        network.load_state_dict(tensors)
        self.settings, self.trained_thresholds = info["network"], Thresholds(**info["thresholds"])
        self._install(network)

    def _new_network(self, settings: dict[str, Any]) -> Scorer:
        if self.name == "triplet":
            return TripletScorer(self.pair_encoder or frozen_word_states, **settings)
        return PooledScorer(**settings) if self.name == "pooled" else LinkPhraseScorer(**settings)

    def _install(self, network: Scorer) -> None:
        self.shims[:] = [PyTorchShim(network.eval())]


def _forward(model: Any, blocks: list[Block], is_train: bool) -> tuple[list[Scores], Callable]:
    def backprop(_: Any) -> NoReturn:
        raise NotImplementedError("Scorers have their own losses: use add_gradients().")

    with torch.no_grad():
        return model.network.score(blocks), backprop


def _init(model: Any, X: list[Block] | None = None, Y: Any = None) -> None:
    """Start from scratch, unless there are weights already: `nlp.initialize` wipes none."""
    if model.shims or model.weights is not None or not model.is_trainable:
        return
    if not X:
        raise ModelError("A new model needs examples: call nlp.initialize(lambda: examples).")
    vectors = torch.cat([side.vectors for block in X for side in block])
    width = model.pair_encoder.width if model.pair_encoder else vectors.shape[-1]
    model.settings = {**model.settings, "width": width}
    model.build()
    model.network.adapt_to(vectors)
