"""The `joint_aligner` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Optimizer

from ..aligners.blocks import Found, Part, Taken
from ..aligners.decoding.ilp import Edits
from ..aligners.joint.decode import decode_edits
from ..aligners.joint.model import EditModel
from ..aligners.joint.problems import EditTask, Search, check_parsed
from ..aligners.phrase.model import ScorerModel
from ..analysis.analyzer import Analyzer
from ..corpora.gold import GoldPair
from ..errors import FormatError
from ..meaning.model import RelationModel
from ..networks.encoding.encoder import Encoder
from ..networks.scoring.types import Block, Scores
from ..text.analysed import AnalysedText, word_links
from ..weights import FOLDER
from ..weights.presets import PRESETS
from .base import Aligner
from .examples import training_items
from .stages import Stages
from .storage import Parts, Stored

_PRESET = PRESETS["default"]
_MARGIN = 10.0


class JointAligner(Aligner):
    """Finds one flat, globally best set of phrase edits and dependency arc edits."""

    model: EditModel

    def __init__(
        self,
        nlp: Language,
        name: str = "joint_aligner",
        *,
        arcs: bool = True,
        max_length: int = 4,
        candidates: int | None = 3,
        time_limit: float = 5.0,
        parser: str = "bundled",
        spans_key: str = "phrases",
        model: Any = None,
        **shared: Any,
    ):
        if model is not None and not isinstance(model, EditModel):
            raise TypeError(
                f"The model must be spacy-phrasealign.EditPerceptron.v1; got {model!r}."
            )
        bundled = FOLDER / ("joint.safetensors" if arcs else "joint-phrases.safetensors")
        model = model or EditModel("neural", _MARGIN, bundled)
        analyzer = Analyzer(Encoder(**_PRESET.encoder), _PRESET, parser, spans_key)
        super().__init__(nlp, name, model, analyzer, **shared)
        self.needs_parse = arcs
        self.search = Search(max_length, candidates, time_limit)
        relation = RelationModel(analyzer.encoder)
        self.linker = ScorerModel(analyzer.encoder, {}, FOLDER / str(_PRESET.scorer), relation)
        self._training_linker = self.linker

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        cache: str | Path | None = None,
        held_out_links: str | Path | None = None,
    ) -> None:
        """Give a new model zero weights. The bundled ones stay, to be fine-tuned.

        cache: an SQLite file that keeps the frozen activations between training runs.
        held_out_links: weights of a default model that never saw the training pairs. Training
            takes its link probabilities, since the bundled model is too sure of its own pairs.
        """
        self._use_cache(cache)
        if held_out_links is not None:
            self._training_linker = ScorerModel(self.analyzer.encoder, {}, Path(held_out_links))
        self.model.initialize()

    def _learn(self, examples: list[Example], drop: float, sgd: Optimizer | None) -> float:
        """A perceptron step for each example. The loss is the number of wrong links."""
        return sum(
            self.model.learn(*x) for x in training_items(self, examples, self._training_item)
        )

    def _link_scores(
        self, blocks: list[Block], linker: ScorerModel | None = None
    ) -> Sequence[Scores | None]:
        if self.model.features == "classic":
            return [None] * len(blocks)
        return (linker or self.linker).predict(blocks)

    def _parsed(self, texts: Sequence[AnalysedText]) -> Sequence[AnalysedText]:
        for text in texts if self.needs_parse else ():
            check_parsed(text.doc)
        return texts

    def _training_item(self, block: Block[Part], gold: GoldPair) -> tuple[EditTask, Edits]:
        if gold.kind != "links":
            raise FormatError(
                f"joint_aligner learns from word links, and this pair has {gold.kind}."
            )
        source, target = self._parsed([part.text for part in block])
        (scores,) = self._link_scores([block], self._training_linker)
        task = EditTask.of(block, scores, self.search, self.needs_parse)
        links = np.zeros(task.shape, bool)
        for link in word_links((source, target), gold.links):
            links[link] = True
        return task, task.nearest(links)

    def stages(self, threshold: float | None) -> Stages:
        def decode(block: Block[Part], scores: Scores | None, taken: Taken) -> Found:
            task = EditTask.of(block, scores, self.search, self.needs_parse)
            return decode_edits(block, scores, taken, task, self.model.average, threshold)

        def outline(texts: Sequence[Doc | Span]) -> Sequence[AnalysedText]:
            return self._parsed(self.analyzer.outline(texts))

        steps = outline, self._read, self.analyzer.release, self._link_scores, decode
        return Stages(*steps, self.linker.relate, solves=True, arcs=self.needs_parse)

    @property
    def _scorer(self) -> ScorerModel:
        return self.linker

    def _model_parts(self) -> Parts:
        parts = super()._model_parts()
        if self.model.features == "neural":
            parts["model_links.safetensors"] = Stored(self.linker.dump, self.linker.load, "links")
        return parts
