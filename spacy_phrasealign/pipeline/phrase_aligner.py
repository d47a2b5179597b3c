"""The `phrase_aligner` component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer

from ..alignment import Alignment
from ..corpora.gold import GoldPair, split_texts
from ..decoding.decoders import Decoder, TreeDecoder
from ..encoding.encoder import Encoder
from ..errors import ModelError
from ..models.types import Block, Targets
from ..parsing.benepar_models import BeneparParser
from ..parsing.bundled import BundledParser
from ..parsing.chunks import ChunkParser
from ..parsing.parser import Parser
from ..weights import FOLDER
from .analysis import Analyzer
from .architectures import make_pooled_cosine
from .assembly import Assembly
from .base import Aligner, Prepared, Stored, check_threshold
from .blocks import PlacedBlock, Placement, group_ranges, in_canonical_order
from .examples import set_prediction
from .presets import Preset, get_preset
from .scorer_model import ScorerModel, Thresholds
from .targets import training_block

_BLOCKS_AT_ONCE = 128
_SAMPLE_PAIRS = 500
_MIN_LOSS_CHANGE = 0.005

# Training sees each reference Doc once an epoch, and prepares it the first time.
_TRAINING_BLOCKS: WeakKeyDictionary[Doc, dict[int, tuple[Block, Targets] | None]]
_TRAINING_BLOCKS = WeakKeyDictionary()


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
        super().__init__(nlp, name, model or _preset_model(bundle), scorer)
        self.threshold = check_threshold(threshold)
        self.decoder = decoder or TreeDecoder(complete=self.model.name == "link_phrase")
        encoder = Encoder(**bundle.encoder)
        if (encoder.name, encoder.layers) == (self.model.encoder.name, self.model.encoder.layers):
            self.model.encoder = encoder
        parser_id = f"{parser}:{bundle.parser}" if parser in ("bundled", "chunks") else parser
        self.analyzer = Analyzer(
            self.model.encoder,
            _make_parser(parser, bundle, encoder),
            parser_id,
            spans_key,
            unary_chains,
        )
        self._find_transformers()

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
        self._find_transformers()
        for encoder in self._encoders():
            encoder.cache = None if cache is None else Path(cache)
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
        # A predicted Doc has the tokens alone, so pairs with given trees are aligned again.
        examples = list(examples)
        given = [eg for eg in examples if self.analyzer.spans_key in eg.reference.spans]
        self._align_pair_docs([eg.reference for eg in given], [eg.predicted for eg in given])
        scores = dict(self.scorer(examples, **kwargs)) if self.scorer else {}
        if self.model.name == "triplet":  # the paper stops early on the validation loss
            loss = self.model.mean_loss(*self._training_blocks(examples))
            scores["align_fit"] = -round(loss / _MIN_LOSS_CHANGE) * _MIN_LOSS_CHANGE
        return scores

    def _process(self, docs: list[Doc]) -> list[Doc]:
        labelled = dict.fromkeys(doc for doc in docs if split_texts(doc))
        self.prepare([doc for doc in docs if doc not in labelled])
        self._align_pair_docs(list(labelled), list(labelled))
        return docs

    def _align_pair_docs(self, docs: list[Doc], predicted: list[Doc]) -> None:
        """Align the two texts within each Doc of a training or evaluation corpus."""
        key = self.analyzer.spans_key
        pairs = [
            [text.to_doc(self.vocab, key) for text in split_texts(doc, key) or ()] for doc in docs
        ]
        for doc, alignment in zip(predicted, self._align_batch(pairs, None), strict=True):
            set_prediction(doc, alignment)

    def _training_blocks(self, examples: list[Example]) -> tuple[list[Block], list[Targets]]:
        key, spans_key = self.model.id, self.analyzer.spans_key
        references = [example.reference for example in examples]
        new = [doc for doc in references if key not in _TRAINING_BLOCKS.get(doc, ())]
        golds = [GoldPair.from_doc(doc, spans_key) for doc in new]
        texts = [text for gold in golds for text in (gold.source, gold.target)]
        prepared = self.prepare([text.to_doc(self.vocab, spans_key) for text in texts])
        for doc, gold, source, target in zip(
            new, golds, prepared[::2], prepared[1::2], strict=True
        ):
            item = training_block(gold, source.analysis, target.analysis)
            _TRAINING_BLOCKS.setdefault(doc, {})[key] = item
        items = [item for doc in references if (item := _TRAINING_BLOCKS[doc][key])]
        return [block for block, _ in items], [targets for _, targets in items]

    def _align_prepared(
        self, pairs: Sequence[tuple[Prepared, Prepared]], threshold: float | None
    ) -> list[Alignment]:
        if not pairs:
            return []
        threshold = self.threshold if threshold is None else threshold
        thresholds = (
            self.model.thresholds if threshold is None else Thresholds(threshold, threshold)
        )
        assemblies: list[Assembly] = []

        def placed_blocks() -> Iterator[tuple[Assembly, PlacedBlock]]:
            for pair in pairs:
                swapped = not in_canonical_order(*pair)
                source, target = pair[::-1] if swapped else pair
                assemblies.append(Assembly(source, target, swapped))
                for left, right in group_ranges(source, target):
                    sides = (
                        Placement.of(source.analysis, left),
                        Placement.of(target.analysis, right),
                    )
                    yield assemblies[-1], PlacedBlock(sides)

        todo = placed_blocks()
        while batch := list(islice(todo, _BLOCKS_AT_ONCE)):
            all_scores = self.model.predict([placed.block for _, placed in batch])
            for (assembly, placed), scores in zip(batch, all_scores, strict=True):
                assembly.add(placed, scores, self.decoder, thresholds)
        return [assembly.alignment() for assembly in assemblies]

    def _stored_parts(self) -> dict[str, Stored]:
        model, parser = self.model, self.analyzer.parser
        parser_identity = parser.name if isinstance(parser, BeneparParser) else "bundled"
        parts = {
            "model.safetensors": Stored(model.dump, model.load, model.name),
            "parser.bin": Stored(parser.to_bytes, parser.from_bytes, parser_identity),
        }
        for name, encoder in zip(("encoder", "parser_encoder"), self._encoders(), strict=False):
            identity = f"{encoder.name}:{encoder.depth}"
            parts[f"{name}.bin"] = Stored(encoder.to_bytes, encoder.from_bytes, identity)
        if own := model.pair_encoder:
            parts["model_encoder.bin"] = Stored(own.to_bytes, own.from_bytes, own.name)
        return parts


def _preset_model(preset: Preset) -> Any:
    if preset.scorer is None:
        return make_pooled_cosine(preset.encoder["name"], preset.encoder["layers"])
    return ScorerModel("link_phrase", Encoder(**preset.encoder), {}, weights=FOLDER / preset.scorer)


def _make_parser(name: str, preset: Preset, encoder: Encoder) -> Parser:
    if name == "bundled":
        return BundledParser(FOLDER / preset.parser, encoder)
    if name == "chunks":
        return ChunkParser(FOLDER / preset.parser, encoder)
    return BeneparParser(name)
