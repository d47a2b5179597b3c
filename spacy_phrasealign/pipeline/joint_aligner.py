"""The `joint_aligner` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example, validate_examples
from thinc.api import Optimizer

from ..alignment import Alignment
from ..alignment.text import word_links
from ..corpora.gold import GoldPair
from ..encoding.encoder import Encoder
from ..errors import FormatError
from ..models.edit_features import gather_evidence
from ..models.types import Scores
from ..weights import FOLDER
from .base import Aligner, Prepared, Stored
from .blocks import PlacedBlock, block_batches, in_canonical_order
from .edit_assembly import EditAssembly
from .edit_model import EditModel
from .edit_problems import Edits, EditTask, Search, arcs_among, check_parsed
from .examples import once_for_each
from .limits import check_training_length
from .presets import PRESETS
from .scorer_model import ScorerModel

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
        threshold: float | None = None,
        spans_key: str = "phrases",
        model: Any = None,
        scorer: Callable | None = None,
    ):
        if model is not None and not isinstance(model, EditModel):
            raise TypeError(
                f"The model must be spacy-phrasealign.EditPerceptron.v1; got {model!r}."
            )
        bundled = FOLDER / ("joint.safetensors" if arcs else "joint-phrases.safetensors")
        super().__init__(
            nlp, name, model or EditModel("neural", _MARGIN, bundled), scorer, threshold
        )
        self.needs_parse = arcs
        self.search = Search(max_length, candidates, time_limit)
        self._set_analyzer(_PRESET, Encoder(**_PRESET.encoder), parser, spans_key, False)
        self.linker = self._link_model(FOLDER / str(_PRESET.scorer))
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
            self._training_linker = self._link_model(Path(held_out_links))
        self.model.initialize()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """A perceptron step for each example. The loss is the number of wrong links."""
        losses = {} if losses is None else losses
        examples = list(examples)
        validate_examples(examples, "JointAligner.update")
        items = once_for_each(examples, self.model.id, self._training_items)
        wrong = sum(self.model.learn(*item) for item in items)
        losses[self.name] = losses.get(self.name, 0.0) + wrong
        return losses

    def tasks(
        self, blocks: Sequence[PlacedBlock], linker: ScorerModel | None = None
    ) -> list[tuple[EditTask, Scores | None]]:
        """Each block's problem for the ILP, with the link model's scores if it uses them."""
        scores: Sequence[Scores | None] = [None] * len(blocks)
        if self.model.features == "neural":
            scores = (linker or self.linker).predict([placed.block for placed in blocks])
        result = []
        for placed, own in zip(blocks, scores, strict=True):
            source, target = (
                arcs_among(side.text.doc if self.needs_parse else None, side.tokens)
                for side in placed.sides
            )
            evidence = gather_evidence(placed.block, own.links if own else None)
            result.append((EditTask(evidence, (source, target), self.search), own))
        return result

    def _link_model(self, weights: Path) -> ScorerModel:
        return ScorerModel("link_phrase", self.analyzer.encoder, {}, weights=weights)

    def _check_parses(self, pairs: Sequence[tuple[Prepared, Prepared]]) -> None:
        for item in (item for pair in pairs for item in pair if self.needs_parse):
            check_parsed(item.text.doc)

    def _training_items(self, examples: list[Example]) -> list[tuple[EditTask, Edits] | None]:
        golds, pairs = self._prepare_gold(examples)
        self._check_parses(pairs)
        return [self._training_item(*item) for item in zip(golds, pairs, strict=True)]

    def _training_item(
        self, gold: GoldPair, pair: tuple[Prepared, Prepared]
    ) -> tuple[EditTask, Edits] | None:
        if gold.kind != "links":
            raise FormatError(
                f"joint_aligner learns from word links, and this pair has {gold.kind}."
            )
        links = np.zeros([len(item.analysis.words) for item in pair], bool)
        check_training_length(max(links.shape))
        if not links.size:
            return None
        for link in word_links(pair[0].text, pair[1].text, gold.links):
            links[link] = True
        if not in_canonical_order(*pair):
            pair, links = (pair[1], pair[0]), links.T
        ((task, _),) = self.tasks([PlacedBlock.whole(*pair)], self._training_linker)
        return task, task.nearest(links)

    def _align_prepared(
        self, pairs: Sequence[tuple[Prepared, Prepared]], threshold: float | None
    ) -> list[Alignment]:
        self._check_parses(pairs)
        assemblies = [EditAssembly.of(*pair) for pair in pairs]
        for numbers, blocks in block_batches([assembly.sides for assembly in assemblies]):
            for number, placed, (task, scores) in zip(
                numbers, blocks, self.tasks(blocks), strict=True
            ):
                assemblies[number].add(placed, task, self.model.average, scores, threshold)
        return [assembly.alignment() for assembly in assemblies]

    def _model_parts(self) -> dict[str, Stored]:
        parts = {"model.safetensors": Stored(self.model.dump, self.model.load, self.model.name)}
        if self.model.features == "neural":
            parts["model_links.safetensors"] = Stored(self.linker.dump, self.linker.load, "links")
        return parts
