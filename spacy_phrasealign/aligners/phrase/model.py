"""The Thinc model around a torch scorer, with its encoder and its thresholds."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from thinc.api import Model, Optimizer, PyTorchShim

from ...alignment import Alignment
from ...alignment.draft import Draft
from ...devices import current_device
from ...errors import ModelError
from ...meaning.bags import Lesson
from ...meaning.case import Case, with_differences
from ...meaning.model import RelationModel
from ...networks.encoding.encoder import Encoder
from ...networks.encoding.low_rank import LowRankChange
from ...networks.encoding.pairs import PairEncoder, frozen_word_states
from ...networks.scoring.default import LinkPhraseScorer
from ...networks.scoring.neutral import NeutralScorer
from ...networks.scoring.pooled import PooledScorer
from ...networks.scoring.recipe import AdamW, Progress
from ...networks.scoring.simmatrix import TripletScorer
from ...networks.scoring.types import UNTRAINED, Block, Scorer, Scores, Targets, no_backprop
from ...weights import dump_weights, load_weights, read_weights
from ..decoding.decoders import TreeDecoder


class Thresholds(NamedTuple):
    pairs: float
    links: float


# The paper's best lambda, 0.80, pays off above this cosine.
_PAPER_THRESHOLDS = Thresholds(0.6, 0.6)


class ScorerModel(Model[list[Block], list[Scores]]):
    """The default network. There is none until it is initialized, or first used with `weights`.

    settings: the network's arguments, but for "width", which is read off the encoder.
    relation: without it, what values do not settle is unsure.
    """

    kind = "link_phrase"  # stored with the weights
    new_network: Callable[..., Scorer] = LinkPhraseScorer
    decoder = TreeDecoder(complete=True)
    trained_thresholds = Thresholds(0.5, 0.5)
    is_trainable = True
    pair_encoder: PairEncoder | None = None

    def __init__(
        self,
        encoder: Encoder,
        settings: dict[str, Any],
        weights: Path | None = None,
        relation: RelationModel | None = None,
    ):
        super().__init__(self.kind, _forward, init=_init)
        self.encoder, self.settings, self.weights = encoder, settings, weights
        self.relation = relation

    @property
    def network(self) -> Scorer:
        self.load_bundled()
        if not self.shims:
            raise ModelError(UNTRAINED)
        return self.shims[0]._model.to(current_device())

    @property
    def thresholds(self) -> Thresholds:
        if not self.shims:
            self.network  # noqa: B018  (they come with the weights)
        return self.trained_thresholds

    def load_bundled(self) -> None:
        """Due before anything is encoded, since they may change the encoder."""
        if not self.shims and self.weights is not None:
            self.load(read_weights(self.weights))

    def relate(self, drafts: Sequence[Draft]) -> list[Alignment]:
        if self.relation:
            return self.relation.relate(drafts)
        return [with_differences(draft, Case.of(draft).differences({})) for draft in drafts]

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

    def learn_relation(self, lessons: Sequence[Lesson], dropout: float) -> float:
        """As `add_gradients`, for the relation head."""
        if not (lessons and self.relation):
            return 0.0
        head = self.relation.network
        if all(shim._model is not head for shim in self.shims):
            self.shims[1:] = [PyTorchShim(head)]  # where `finish_update` looks
        return self.relation.add_gradients(lessons, dropout)

    def dump(self) -> bytes:
        network = self.network
        info = {"kind": self.name, "network": self.settings, "encoder": self.encoder.description}
        info["thresholds"] = self.thresholds._asdict()
        change = self.encoder.change
        return dump_weights(network, info, extra=change.tensors if change else None)

    def load(self, data: bytes) -> None:
        tensors, info = load_weights(data, kind=self.name)
        self.encoder.require(info["encoder"], "This scorer")
        with torch.random.fork_rng(devices=[]):  # loading must not shift the user's random numbers
            network = self.new_network(**info["network"])
        change = {name: tensors.pop(name) for name in list(tensors) if name.startswith("encoder.")}
        network.load_state_dict(tensors)
        self.encoder.change = LowRankChange(change) if change else None
        self.settings, self.trained_thresholds = info["network"], Thresholds(**info["thresholds"])
        self._install(network)

    def _install(self, network: Scorer) -> None:
        self.shims[:] = [PyTorchShim(network.eval())]


class NeutralModel(ScorerModel):
    kind, new_network = "neutral", NeutralScorer


class PooledModel(ScorerModel):
    """Cosines of frozen vectors. They cannot tell whether the content differs."""

    kind, new_network, is_trainable = "pooled", PooledScorer, False
    decoder, trained_thresholds = TreeDecoder(), _PAPER_THRESHOLDS

    def __init__(self, encoder: Encoder, pooling: str = "mean"):
        super().__init__(encoder, {"pooling": pooling})
        self._install(PooledScorer(pooling))


class TripletModel(ScorerModel):
    """The paper's models. `pair_encoder` is a transformer that is trained and saved with it."""

    kind, decoder, trained_thresholds = "triplet", TreeDecoder(), _PAPER_THRESHOLDS

    def __init__(
        self, encoder: Encoder, settings: dict[str, Any], pair_encoder: PairEncoder | None
    ):
        super().__init__(encoder, settings)
        self.pair_encoder = pair_encoder
        self.layers.extend([pair_encoder.layer] if pair_encoder else [])
        self.progress = Progress()

    @property
    def modules(self) -> list[torch.nn.Module]:
        return [shim._model for node in self.walk() for shim in node.shims]

    @property
    def parameters(self) -> list[torch.nn.Parameter]:
        return [own for module in self.modules for own in module.parameters()]

    def new_network(self, token_types: bool = True, **settings: Any) -> Scorer:
        """Weights that do not say so were trained with token types."""
        if self.pair_encoder:
            self.pair_encoder.token_types = token_types
        return TripletScorer(self.pair_encoder or frozen_word_states, **settings)

    def finish_update(self, optimizer: Optimizer) -> None:
        if not isinstance(optimizer, AdamW):
            return super().finish_update(optimizer)
        return optimizer.step(self.id, self.parameters)

    def validation_loss(self, blocks: Sequence[Block], targets: Sequence[Targets]) -> float:
        """Without dropout, and with the same random draws every time."""
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return float(sum(self.network.losses(blocks, targets, 0.0)))


def _forward(model: Any, blocks: list[Block], is_train: bool) -> tuple[list[Scores], Callable]:
    with torch.no_grad():
        return model.network.score(blocks), no_backprop


def _init(model: Any, X: list[Block] | None = None, Y: Any = None) -> None:
    """Start from scratch, unless there are weights already: `nlp.initialize` wipes none."""
    if model.shims or model.weights is not None:
        return
    if not X:
        raise ModelError("A new model needs examples: call nlp.initialize(lambda: examples).")
    vectors = torch.cat([side.vectors for block in X for side in block])
    width = model.pair_encoder.width if model.pair_encoder else vectors.shape[-1]
    model.settings = {**model.settings, "width": width}
    model._install(model.new_network(**model.settings))
    model.network.adapt_to(vectors)
