"""The architectures that a config can name. Like the factory, they import torch late."""

from collections.abc import Callable
from typing import Any

from spacy.util import registry
from thinc.api import Model

from ..weights.presets import PRESETS


@registry.architectures("spacy-phrasealign.PooledCosine.v1")
def make_pooled_cosine(
    encoder: str = "google-bert/bert-base-uncased",
    layers: list[int] = [0, 4, 6, 8],  # noqa: B006  (configs hold lists)
    pooling: str = "mean",
) -> Model:
    """The cosine of phrase vectors pooled from the last of `layers`. It needs no training."""
    from ..aligners.phrase.model import PooledModel
    from ..networks.encoding.encoder import Encoder

    return PooledModel(Encoder(encoder, layers), _pooling(pooling))


def _link_architecture(name: str, neutral: bool) -> Callable[..., Model]:
    @registry.architectures(f"spacy-phrasealign.{name}.v1")
    def make(
        encoder: str,
        layers: list[int],
        hidden: int,
        link_channels: int,
        link_depth: int,
        phrase_channels: int,
        phrase_depth: int,
    ) -> Model:
        """A preset's scorer, untrained. It does not train a relation head."""
        from ..aligners.phrase.model import NeutralModel, ScorerModel
        from ..meaning.model import RelationModel
        from ..networks.encoding.encoder import Encoder

        if link_channels % 2 or phrase_channels % 2:
            raise ValueError("link_channels and phrase_channels must be even: half for each text.")
        settings = {"layers": len(layers), "hidden": hidden}
        settings |= {"link_channels": link_channels, "link_depth": link_depth}
        settings |= {"phrase_channels": phrase_channels, "phrase_depth": phrase_depth}
        model = (NeutralModel if neutral else ScorerModel)(Encoder(encoder, layers), settings)
        model.relation = RelationModel(model.encoder, is_trainable=False, is_stored=neutral)
        return model

    return make


make_link_phrase_scorer = _link_architecture("LinkPhraseScorer", neutral=False)
make_neutral_scorer = _link_architecture("NeutralScorer", neutral=True)


@registry.architectures("spacy-phrasealign.LinkPhraseScorer.v2")
def make_link_phrase_scorer_v2(
    encoder: str,
    layers: list[int],
    hidden: int,
    link_channels: int,
    link_depth: int,
    phrase_channels: int,
    phrase_depth: int,
    train_relation: bool = True,
) -> Model:
    """The default scorer with a relation head, which starts from the bundled one."""
    from ..meaning.model import RelationModel

    model: Any = make_link_phrase_scorer(
        encoder, layers, hidden, link_channels, link_depth, phrase_channels, phrase_depth
    )
    model.relation = RelationModel(model.encoder, train_relation)
    return model


@registry.architectures("spacy-phrasealign.StaticVectors.v1")
def make_static_vectors(pooling: str = "mean") -> Model:
    """Pooled cosines of the vectors in the pipeline's vocab: Table 4's fastText baseline."""
    from ..aligners.phrase.model import PooledModel
    from ..networks.encoding.static import StaticEncoder

    return PooledModel(StaticEncoder(), _pooling(pooling))


@registry.architectures("spacy-phrasealign.EditPerceptron.v1")
def make_edit_perceptron(features: str = "neural", margin: float = 0.0) -> Model:
    """The joint aligner's model, untrained. `features` is "classic" or "neural"."""
    from ..aligners.joint.model import EditModel

    return EditModel(features, margin)


def _triplet_architecture(name: str, context: str) -> Callable[..., Model]:
    @registry.architectures(f"spacy-phrasealign.{name}.v1")
    def make(
        encoder: str = "google-bert/bert-base-uncased",
        joint: bool = True,
        fine_tune: bool = True,
        pooling: str = "mean",
        margin: float = 1.0,
    ) -> Model:
        from ..aligners.phrase.model import TripletModel
        from ..networks.encoding.encoder import Encoder
        from ..networks.encoding.pairs import PairEncoder

        if context == "cls" and not joint:
            raise ValueError("[CLS] stands for the pair only if both texts share it: set joint.")
        if context == "none" and not fine_tune:
            raise ValueError("Frozen pooling has nothing to train: use PooledCosine.v1.")
        settings = {"context": context, "margin": margin, "pooling": _pooling(pooling)}
        settings["token_types"] = False  # the authors give both texts type 0
        if not joint and not fine_tune:
            return TripletModel(Encoder(encoder, [-1]), settings, None)
        # The preset's vectors still serve the parser, and the grouping of sentences.
        shared = Encoder(**PRESETS["default"].encoder)
        return TripletModel(shared, settings, PairEncoder(encoder, joint, fine_tune))

    return make


make_fine_tuned_pooling = _triplet_architecture("FineTunedPooling", "none")
make_cls_context = _triplet_architecture("ClsContext", "cls")
make_simmatrix = _triplet_architecture("SimMatrix", "simmatrix")


def _pooling(pooling: str) -> str:
    if pooling not in ("mean", "max"):
        raise ValueError(f"Unknown pooling {pooling!r}. Choose 'mean' or 'max'.")
    return pooling
