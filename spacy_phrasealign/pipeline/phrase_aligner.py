"""The `phrase_aligner` component."""

from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from thinc.api import Optimizer

from ..aligners.blocks import Found, Part, Taken
from ..aligners.decoding.decoders import Decoder
from ..aligners.phrase.decode import decode_trees
from ..aligners.phrase.model import NeutralModel, PooledModel, ScorerModel, Thresholds, TripletModel
from ..aligners.phrase.targets import targets_of
from ..analysis.analyzer import Analyzer
from ..corpora.gold import GoldPair
from ..errors import ModelError
from ..meaning.bags import Lesson, lesson_of
from ..meaning.model import RelationModel
from ..networks.encoding.encoder import Encoder
from ..networks.scoring.types import Block, Scores, Targets
from ..weights import FOLDER
from ..weights.presets import get_preset
from .base import Aligner
from .examples import training_items
from .stages import Stages
from .storage import Parts, Stored

_SAMPLE_PAIRS = 500


class PhraseAligner(Aligner):
    """Scores every pair of tree nodes, and decodes the scores by tree edit distance."""

    model: ScorerModel

    def __init__(
        self,
        nlp: Language,
        name: str = "phrase_aligner",
        *,
        preset: str = "default",
        parser: str = "bundled",
        spans_key: str = "phrases",
        unary_chains: bool = False,
        model: Any = None,
        decoder: Decoder | None = None,
        **shared: Any,
    ):
        bundle = get_preset(preset)
        if model is None:
            encoder = Encoder(**bundle.encoder)
            trained = NeutralModel if bundle.multilingual else ScorerModel
            relation = RelationModel(encoder, is_trainable=not bundle.multilingual)
            model = (
                trained(encoder, {}, FOLDER / bundle.scorer, relation)
                if bundle.scorer
                else PooledModel(encoder)
            )
        elif not isinstance(model, ScorerModel):
            raise TypeError(
                f"The model must be one of spacy-phrasealign's architectures; got {model!r}."
            )
        analyzer = Analyzer(model.encoder, bundle, parser, spans_key, unary_chains)
        super().__init__(nlp, name, model, analyzer, **shared)
        self.decoder = decoder or model.decoder

    @property
    def is_trainable(self) -> bool:
        return self.model.is_trainable

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        cache: str | Path | None = None,
    ) -> None:
        """Give a new model random weights. A preset's weights stay, to be fine-tuned.

        cache: an SQLite file that keeps the frozen activations between training runs.
        """
        self._use_cache(cache)
        sample = None
        if self.is_trainable and self.model.weights is None and get_examples is not None:
            sample = self._training_blocks(list(islice(get_examples(), _SAMPLE_PAIRS)))[0]
        self.model.initialize(X=sample)

    def _learn(self, examples: list[Example], drop: float, sgd: Optimizer | None) -> float:
        if not self.is_trainable:
            raise ModelError("Pooled cosines have nothing to train. Use preset='default'.")
        loss = self.model.add_gradients(*self._training_blocks(examples), drop)
        lessons = [lesson for *_, lesson in training_items(self, examples, self._item) if lesson]
        loss += self.model.learn_relation(lessons, drop)
        if sgd is not None:
            self.finish_update(sgd)
        return loss

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        if isinstance(self.model, TripletModel):  # the paper stops early on the validation loss
            loss = self.model.validation_loss(*self._training_blocks(examples))
            scores |= {"align_loss": loss, "align_fit": self.model.progress.score(loss)}
        return scores

    def _training_blocks(self, examples: list[Example]) -> tuple[list[Block], list[Targets]]:
        items = training_items(self, examples, self._item)
        return [item[0] for item in items], [item[1] for item in items]

    def _item(self, block: Block[Part], gold: GoldPair) -> tuple[Block, Targets, Lesson | None]:
        head, texts = self.model.relation, (block.source.text, block.target.text)
        lesson = lesson_of(texts, gold) if head and head.is_trainable else None
        return block, targets_of(block, gold), lesson

    def stages(self, threshold: float | None) -> Stages:
        def decode(block: Block, scores: Scores, taken: Taken) -> Found:
            limits = (
                self.model.thresholds if threshold is None else Thresholds(threshold, threshold)
            )
            return decode_trees(block, scores, taken, self.decoder, limits, threshold is None)

        return Stages(
            self.analyzer.outline,
            self._read,
            self.analyzer.release,
            self.model.predict,
            decode,
            self.model.relate,
        )

    def _model_parts(self) -> Parts:
        parts = super()._model_parts()
        if own := self.model.pair_encoder:
            parts["model_encoder.bin"] = Stored(own.to_bytes, own.from_bytes, own.name)
        return parts
