"""The `phrase_aligner` component."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example, validate_examples
from thinc.api import Optimizer

from ..alignment import Alignment
from ..decoding.decoders import Decoder, TreeDecoder
from ..encoding.encoder import Encoder
from ..errors import ModelError
from ..models.types import Block, Targets
from ..weights import FOLDER
from .architectures import make_pooled_cosine
from .base import Aligner, Prepared, Stored
from .blocks import block_batches
from .examples import once_for_each
from .presets import Preset, get_preset
from .scorer_model import ScorerModel, Thresholds
from .targets import training_block
from .tree_assembly import TreeAssembly

_SAMPLE_PAIRS = 500
_MIN_LOSS_CHANGE = 0.005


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
        threshold: float | None = None,
        spans_key: str = "phrases",
        unary_chains: bool = False,
        model: Any = None,
        decoder: Decoder | None = None,
        scorer: Callable | None = None,
    ):
        bundle = get_preset(preset)
        if model is not None and not isinstance(model, ScorerModel):
            raise TypeError(
                f"The model must be one of spacy-phrasealign's architectures; got {model!r}."
            )
        super().__init__(nlp, name, model or _preset_model(bundle), scorer, threshold)
        self.decoder = decoder or TreeDecoder(complete=self.model.name == "link_phrase")
        encoder = Encoder(**bundle.encoder)
        if (encoder.name, encoder.layers) == (self.model.encoder.name, self.model.encoder.layers):
            self.model.encoder = encoder
        self._set_analyzer(bundle, self.model.encoder, parser, spans_key, unary_chains, encoder)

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

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        if not self.is_trainable:
            raise ModelError("Pooled cosines have nothing to train. Use preset='default'.")
        examples = list(examples)
        validate_examples(examples, "PhraseAligner.update")
        loss = self.model.add_gradients(*self._training_blocks(examples), drop)
        if sgd is not None:
            self.finish_update(sgd)
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        if self.model.name == "triplet":  # the paper stops early on the validation loss
            loss = self.model.mean_loss(*self._training_blocks(examples))
            scores["align_fit"] = -round(loss / _MIN_LOSS_CHANGE) * _MIN_LOSS_CHANGE
        return scores

    def _training_blocks(self, examples: list[Example]) -> tuple[list[Block], list[Targets]]:
        def prepare(new: list[Example]) -> list[tuple[Block, Targets] | None]:
            return [
                training_block(gold, source.analysis, target.analysis)
                for gold, (source, target) in zip(*self._prepare_gold(new), strict=True)
            ]

        items = once_for_each(examples, self.model.id, prepare)
        return [block for block, _ in items], [targets for _, targets in items]

    def _align_prepared(
        self, pairs: Sequence[tuple[Prepared, Prepared]], threshold: float | None
    ) -> list[Alignment]:
        assemblies = [TreeAssembly.of(*pair) for pair in pairs]
        for numbers, blocks in block_batches([assembly.sides for assembly in assemblies]):
            limits = (
                self.model.thresholds if threshold is None else Thresholds(threshold, threshold)
            )
            all_scores = self.model.predict([placed.block for placed in blocks])
            for number, placed, scores in zip(numbers, blocks, all_scores, strict=True):
                assemblies[number].add(placed, scores, self.decoder, limits)
        return [assembly.alignment() for assembly in assemblies]

    def _model_parts(self) -> dict[str, Stored]:
        model = self.model
        parts = {"model.safetensors": Stored(model.dump, model.load, model.name)}
        if own := model.pair_encoder:
            parts["model_encoder.bin"] = Stored(own.to_bytes, own.from_bytes, own.name)
        return parts


def _preset_model(preset: Preset) -> Any:
    if preset.scorer is None:
        return make_pooled_cosine(preset.encoder["name"], preset.encoder["layers"])
    return ScorerModel("link_phrase", Encoder(**preset.encoder), {}, weights=FOLDER / preset.scorer)
