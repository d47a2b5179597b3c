"""The interface that both aligners have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import srsly
from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy_transformers import Transformer
from thinc.api import Optimizer

from ..alignment import Alignment
from ..alignment.analysed import AnalysedText
from ..analysis.analyzer import Analyzer
from ..corpora.gold import split_texts
from ..encoding.checker import Checker
from ..memo import DocMemo
from ..phrase.model import ScorerModel
from . import storage
from .batches import Text, guarded, pairs_as_docs
from .examples import gold_texts
from .extensions import annotate_docs, register_extensions, set_prediction
from .stages import Stages, run_stages


def check_threshold(threshold: float | None) -> float | None:
    if threshold is not None and not (isinstance(threshold, int | float) and 0 <= threshold <= 1):
        raise ValueError(f"The threshold must be a number from 0 to 1, or None; got {threshold!r}.")
    return threshold


class Aligner(TrainablePipe):
    """In a pipeline it encodes and parses each Doc. `align` then compares any two."""

    needs_parse = False

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Any,
        analyzer: Analyzer,
        scorer: Callable | None,
        threshold: float | None,
        checker: str | None,
    ):
        super().__init__(nlp.vocab, model, name)
        self.nlp, self.analyzer, self.scorer = nlp, analyzer, scorer
        self.threshold = check_threshold(threshold)
        self.checker = Checker(checker)
        self._training_items = DocMemo()
        self._find_transformers()
        register_extensions()

    def align(
        self,
        source: Text,
        target: Text,
        *,
        threshold: float | None = None,
        annotate: bool = True,
        check: bool = False,
    ) -> Alignment:
        """Align two Docs, Spans or strings.

        threshold: the lowest score worth aligning; None takes the component's.
        annotate: whether to set the extensions on both Docs.
        check: whether to judge the meaning too, as `Alignment.verdict`.
        """
        alignment = self._align_batch([(source, target)], check_threshold(threshold), check)[0]
        if annotate:
            annotate_docs(alignment)
        return alignment

    def align_pairs(
        self,
        pairs: Iterable[Any],
        *,
        batch_size: int = 128,
        as_tuples: bool = False,
        threshold: float | None = None,
        annotate: bool = True,
        check: bool = False,
    ) -> Iterator[Any]:
        """Align (source, target) pairs lazily, in batches and in order.

        With `as_tuples`, items are (pair, context), and results (alignment, context).
        A pair whose failure the error handler swallows gives None in place of an alignment.
        """
        check_threshold(threshold)
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1; got {batch_size}.")

        def align(items: list[Any]) -> list[Alignment]:
            texts = [item[0] if as_tuples else item for item in items]
            return self._align_batch(texts, threshold, check)

        def results() -> Iterator[Any]:
            for batch in util.minibatch(pairs, batch_size):
                for item, alignment in zip(batch, guarded(self, align, batch), strict=True):
                    if annotate and alignment is not None:
                        annotate_docs(alignment)
                    yield (alignment, item[1]) if as_tuples else alignment

        return results()

    def __call__(self, doc: Doc) -> Doc:
        return self._process([doc])[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for batch in util.minibatch(stream, batch_size):
            yield from (doc for doc in guarded(self, self._process, batch) if doc is not None)

    def prepare(self, texts: Sequence[Doc | Span]) -> list[AnalysedText]:
        """Encode and parse the texts' Docs, where that has not been done."""
        self._find_transformers()
        return self.analyzer(texts)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses, examples = {} if losses is None else losses, list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        losses[self.name] = losses.get(self.name, 0.0) + self._learn(examples, drop, sgd)
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        # A predicted Doc has the tokens alone, so given trees and parses are put to use here.
        examples, key = list(examples), self.analyzer.spans_key
        given = [eg for eg in examples if self._needs_reference or key in eg.reference.spans]
        for batch in util.minibatch(given, 256):
            found = run_stages(gold_texts(batch, key)[1], self._stages(self.threshold))
            for example, alignment in zip(batch, found, strict=True):
                set_prediction(example.predicted, alignment)
        return dict(self.scorer(examples, **kwargs)) if self.scorer else {}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(dict(storage.dump(self._parts(), exclude)))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        files: Any = srsly.msgpack_loads(bytes_data)
        return self._load(files.get, exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, data in storage.dump(self._parts(), exclude):
            Path(path, name).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        files = {file.name: file for file in Path(path).iterdir()}
        return self._load(lambda name: files[name].read_bytes() if name in files else None, exclude)

    def __reduce__(self) -> tuple[Any, ...]:
        inherited = {
            name: getattr(self, name) for name in ("vocab", "model", "name", "cfg", "scorer")
        }
        return _new_aligner, (type(self),), inherited | vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def _stages(self, threshold: float | None) -> Stages:
        raise NotImplementedError

    def _learn(self, examples: list[Example], drop: float, sgd: Optimizer | None) -> float:
        raise NotImplementedError

    def _model_parts(self) -> storage.Parts:
        raise NotImplementedError

    @property
    def _scorer(self) -> ScorerModel:
        """The model that gives the links, and relates them."""
        raise NotImplementedError

    @property
    def _needs_reference(self) -> bool:
        """Whether it is set up for given trees or parses, which only `score` gets to see."""
        return self.needs_parse or self.analyzer.keep_unary

    def _align_batch(
        self, pairs: Sequence[Any], threshold: float | None, check: bool = False
    ) -> list[Alignment]:
        stages = self._stages(self.threshold if threshold is None else threshold)
        if check:
            stages = stages._replace(relate=partial(self._scorer.check, self.checker))
        return run_stages(pairs_as_docs(self.nlp, pairs), stages)

    def _process(self, docs: list[Doc]) -> list[Doc]:
        """A Doc of a training or evaluation corpus holds two texts, which are aligned."""
        labelled = {doc: texts for doc in docs if (texts := split_texts(doc))}
        self.prepare([doc for doc in docs if doc not in labelled])
        if labelled and not self._needs_reference:
            pairs = [[text.to_doc(self.vocab) for text in texts] for texts in labelled.values()]
            for doc, alignment in zip(labelled, self._align_batch(pairs, None), strict=True):
                set_prediction(doc, alignment)
        return docs

    def _use_cache(self, cache: str | Path | None) -> None:
        self._find_transformers()
        for encoder in self.analyzer.encoders:
            encoder.cache = None if cache is None else Path(cache)

    def _find_transformers(self) -> None:
        pipes = [pipe for _, pipe in self.nlp.components if isinstance(pipe, Transformer)]
        for encoder in self.analyzer.encoders:
            encoder.backbone.listen_to(pipes)

    def _parts(self) -> storage.Parts:
        self._find_transformers()
        meaning = storage.meaning_parts(self._scorer, self.checker)
        return self._model_parts() | storage.analyzer_parts(self.analyzer) | meaning

    def _load(self, read: Callable[[str], bytes | None], exclude: Iterable[str]) -> Self:
        storage.load(self._parts(), read, exclude)
        self._find_transformers()
        return self


def _new_aligner(cls: type[Aligner]) -> Aligner:
    register_extensions()
    return cls.__new__(cls)
