"""The interface that both aligners have."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

import srsly
import torch
from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy_transformers import Transformer
from thinc.api import Optimizer

from ..aligners.phrase.model import ScorerModel
from ..alignment import Alignment
from ..alignment.draft import Draft
from ..analysis.analyzer import Analyzer, Need
from ..corpora.gold import split_texts
from ..devices import current_device, is_present, on_device
from ..errors import FormatError
from ..memo import DocMemo
from ..networks.encoding.checker import MULTILINGUAL_CHECKER, Checker
from ..text.analysed import AnalysedText
from . import storage
from .batches import Text, guarded, pairs_as_docs
from .examples import gold_texts, of_pairs
from .extensions import annotate_docs, register_extensions, set_prediction
from .stages import Stages, run_stages


def check_threshold(threshold: float | None) -> float | None:
    if threshold is not None and not (isinstance(threshold, int | float) and 0 <= threshold <= 1):
        raise ValueError(f"The threshold must be a number from 0 to 1, or None; got {threshold!r}.")
    return threshold


class Aligner(TrainablePipe):
    """In a pipeline it encodes and parses each Doc. `align` then compares any two."""

    needs_parse = False
    _device = torch.device("cpu")
    _hosts_vocab: Any = None  # the only sign that another pipeline took it with source=

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Any,
        analyzer: Analyzer,
        *,
        scorer: Callable | None = None,
        threshold: float | None = None,
        checker: str | None = None,
        int8: bool = False,
    ):
        super().__init__(nlp.vocab, model, name)
        self.nlp, self.analyzer, self.scorer = nlp, analyzer, scorer
        self.threshold = check_threshold(threshold)
        self.checker = Checker(checker or (MULTILINGUAL_CHECKER if analyzer.multilingual else None))
        self._training_items = DocMemo()
        for encoder in analyzer.encoders:
            encoder.int8 = int8
        self._device = current_device()
        self._find_transformers()
        register_extensions()

    @property
    def device(self) -> torch.device:
        """The first GPU that spaCy was set to, in any thread; or else the CPU."""
        if self._device.type == "cpu" and (found := current_device()).type != "cpu":
            self._device = found
        return self._device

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

    def preprocess(self, texts: Iterable[tuple[str | Doc, int]]) -> Iterator[tuple[Doc, int]]:
        """Run texts with their numbers through the pipeline, but for the aligners at its end.

        Those would encode all of a text. A later pipe may read the tree, so before one they run.
        """
        key = self.analyzer.spans_key
        last = takewhile(lambda own: isinstance(own[1], Aligner), reversed(self.nlp.pipeline))
        idle = [name for name, pipe in last if pipe.analyzer.spans_key == key]  # type: ignore[attr-defined]
        return self.nlp.pipe(texts, as_tuples=True, disable=idle)

    def prepare(self, texts: Sequence[Doc | Span]) -> list[AnalysedText]:
        """Encode and parse the texts' Docs, where that has not been done."""
        return self._read([(text, [(0, len(text.words))]) for text in self.analyzer.outline(texts)])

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
        pairs, others = of_pairs(examples), (p for _, p in self.nlp.pipeline if p is not self)
        if examples and not pairs and not any(hasattr(pipe, "update") for pipe in others):
            raise FormatError(
                f"{examples[0].text[:60]!r} is not a labelled pair, and no other pipe learns from "
                "it. Make training data with `phrasealign convert`, or with GoldPair.to_doc()."
            )
        with on_device(self.device):
            loss = self._learn(pairs, drop, sgd) if pairs else 0.0
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        # A predicted Doc has the tokens alone, so given trees and parses are put to use here.
        examples, key = list(examples), self.analyzer.spans_key
        given = [
            eg for eg in of_pairs(examples) if self._needs_reference or key in eg.reference.spans
        ]
        for batch in util.minibatch(given, 256):
            found = self._run(gold_texts(batch, key)[1], self.stages(self.threshold))
            for example, alignment in zip(batch, found, strict=True):
                set_prediction(example.predicted, alignment)
        return dict(self.scorer(examples, **kwargs)) if self.scorer else {}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with on_device(self.device):
            return srsly.msgpack_dumps(dict(storage.dump(self._parts(), exclude)))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(storage.reader_of_bytes(bytes_data), "The saved aligner's ", exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        with on_device(self.device):
            storage.write_folder(self._parts(), Path(path), exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(storage.reader_of_folder(Path(path)), f"{path}{os.sep}", exclude)

    def __reduce__(self) -> tuple[Any, ...]:
        inherited = {
            name: getattr(self, name) for name in ("vocab", "model", "name", "cfg", "scorer")
        }
        return _new_aligner, (type(self),), inherited | vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        if not is_present(self._device):
            warnings.warn(f"There is no {self._device}: the aligner uses the CPU.", stacklevel=2)
            self._device = torch.device("cpu")

    def _read(self, needs: Sequence[Need]) -> list[AnalysedText]:
        self._find_transformers()
        with on_device(self.device):
            self._scorer.load_bundled()
            return self.analyzer.read(needs)

    def stages(self, threshold: float | None) -> Stages:
        raise NotImplementedError

    def _learn(self, examples: list[Example], drop: float, sgd: Optimizer | None) -> float:
        raise NotImplementedError

    def _model_parts(self) -> storage.Parts:
        model = self.model
        return {"model.safetensors": storage.Stored(model.dump, model.load, model.name)}

    @property
    def _scorer(self) -> ScorerModel:
        """The model that gives the links, and relates them."""
        return self.model

    @property
    def _needs_reference(self) -> bool:
        """Whether it is set up for given trees, parses or languages: only `score` sees those."""
        return self.needs_parse or self.analyzer.keep_unary or self.analyzer.multilingual

    def _align_batch(
        self, pairs: Sequence[Any], threshold: float | None, check: bool = False
    ) -> list[Alignment]:
        stages = self.stages(self.threshold if threshold is None else threshold)
        if check:
            stages = stages._replace(judge=self._check, checks=True)
        elsewhere = self._hosts_vocab is not None and self._hosts_vocab is not self.nlp.vocab
        docs = pairs_as_docs(pairs, self.nlp, self.preprocess)
        if elsewhere and any(isinstance(t, str) for pair in pairs for t in pair):
            warnings.warn(
                "This aligner has run in another pipeline, but strings go through its first. If "
                "it was added with source=, set `aligner.nlp = nlp`, or pass Docs.",
                stacklevel=3,
            )
        return self._run(docs, stages)

    def _check(self, drafts: Sequence[Draft]) -> list[Alignment]:
        from ..meaning.verdict import check_meaning  # a first answer need not wait for it

        return check_meaning(drafts, self.checker, self._scorer.relation, self.analyzer.encoder)

    def _run(self, docs: Sequence[Doc | Span], stages: Stages) -> list[Alignment]:
        with on_device(self.device):
            return run_stages(docs, stages)

    def _process(self, docs: list[Doc]) -> list[Doc]:
        """A Doc of a training or evaluation corpus holds two texts, which are aligned."""
        if docs[0].vocab is not self.nlp.vocab and docs[0].lang_ == self.nlp.lang:
            self._hosts_vocab = docs[0].vocab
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

    def _load(self, read: storage.Read, where: str, exclude: Iterable[str]) -> Self:
        with on_device(self.device):
            storage.load(self._parts(), read, where, exclude)
        self._find_transformers()
        return self


def _new_aligner(cls: type[Aligner]) -> Aligner:
    register_extensions()
    return cls.__new__(cls)
