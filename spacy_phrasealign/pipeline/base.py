"""What the aligners share: the interface, batching, error handling and storage."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import srsly
from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy_transformers import Transformer

from ..alignment import Alignment
from ..alignment.text import AlignedText, extent_of
from ..corpora.gold import GoldPair, split_texts
from ..encoding.encoder import Encoder
from ..errors import FormatError, ModelError
from ..parsing.benepar_models import BeneparParser
from .analysis import Analysis, Analyzer, make_parser
from .examples import set_prediction
from .extensions import annotate_docs, register_extensions
from .presets import Preset

FORMAT_VERSION = 1

Text = Doc | Span | str
Item = TypeVar("Item")
Result = TypeVar("Result")


class Prepared(NamedTuple):
    """One text of a pair, ready to be aligned."""

    text: AlignedText
    analysis: Analysis


class Stored(NamedTuple):
    """A part of a component that is saved as one file."""

    dump: Callable[[], bytes]
    load: Callable[[bytes], Any]
    identity: str


def check_threshold(threshold: float | None) -> float | None:
    if threshold is not None and not (isinstance(threshold, int | float) and 0 <= threshold <= 1):
        raise ValueError(f"The threshold must be a number from 0 to 1, or None; got {threshold!r}.")
    return threshold


class Aligner(TrainablePipe):
    """In a pipeline it encodes and parses each Doc. `align` then compares any two."""

    analyzer: Analyzer
    needs_parse = False

    def __init__(
        self, nlp: Language, name: str, model: Any, scorer: Callable | None, threshold: float | None
    ):
        super().__init__(nlp.vocab, model, name)
        self.nlp, self.scorer, self.threshold = nlp, scorer, check_threshold(threshold)
        register_extensions()

    def align(
        self, source: Text, target: Text, *, threshold: float | None = None, annotate: bool = True
    ) -> Alignment:
        """Align two Docs, Spans or strings.

        threshold: the lowest score worth aligning; None takes the component's.
        annotate: whether to set the extensions on both Docs.
        """
        alignment = self._align_batch([(source, target)], check_threshold(threshold))[0]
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
    ) -> Iterator[Any]:
        """Align (source, target) pairs lazily, in batches and in order.

        With `as_tuples`, items are (pair, context), and results (alignment, context).
        A pair whose failure the error handler swallows gives None in place of an alignment.
        """
        check_threshold(threshold)
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1; got {batch_size}.")

        def align(items: list[Any]) -> list[Alignment]:
            return self._align_batch([item[0] if as_tuples else item for item in items], threshold)

        def results() -> Iterator[Any]:
            for batch in util.minibatch(pairs, batch_size):
                for item, alignment in zip(batch, self._guarded(align, batch), strict=True):
                    if annotate and alignment is not None:
                        annotate_docs(alignment)
                    yield (alignment, item[1]) if as_tuples else alignment

        return results()

    def __call__(self, doc: Doc) -> Doc:
        return self._process([doc])[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for batch in util.minibatch(stream, batch_size):
            yield from (doc for doc in self._guarded(self._process, batch) if doc is not None)

    def prepare(self, texts: Sequence[Doc | Span]) -> list[Prepared]:
        """Encode and parse the texts' Docs, where that has not been done."""
        self._find_transformers()
        docs = [text if isinstance(text, Doc) else text.doc for text in texts]
        return [
            Prepared(AlignedText(doc, done.words, done.tree, done.offsets, extent_of(text)), done)
            for text, doc, done in zip(texts, docs, self.analyzer(docs), strict=True)
        ]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        # A predicted Doc has the tokens alone, so given trees and parses are put to use here.
        examples = list(examples)
        key = self.analyzer.spans_key
        given = [eg for eg in examples if self._needs_reference or key in eg.reference.spans]
        for batch in util.minibatch(given, 256):
            _, pairs = self._prepare_gold(batch)
            for example, found in zip(
                batch, self._align_prepared(pairs, self.threshold), strict=True
            ):
                set_prediction(example.predicted, found)
        return dict(self.scorer(examples, **kwargs)) if self.scorer else {}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return util.to_bytes({name: part.dump for name, part in self._files().items()}, exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Aligner":
        files: Any = srsly.msgpack_loads(bytes_data)
        return self._load(files.get, set(exclude))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        folder = Path(path)
        folder.mkdir(parents=True, exist_ok=True)
        for name, part in self._files().items():
            if name.split(".")[0] not in exclude:
                (folder / name).write_bytes(part.dump())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Aligner":
        files = {file.name: file for file in Path(path).iterdir()}
        return self._load(
            lambda name: files[name].read_bytes() if name in files else None, {*exclude}
        )

    def __reduce__(self) -> tuple[Any, ...]:
        inherited = {
            name: getattr(self, name) for name in ("vocab", "model", "name", "cfg", "scorer")
        }
        return _new_aligner, (type(self),), inherited | vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def _align_prepared(
        self, pairs: Sequence[tuple[Prepared, Prepared]], threshold: float | None
    ) -> list[Alignment]:
        raise NotImplementedError

    def _model_parts(self) -> dict[str, Stored]:
        """What the model saves, by file name."""
        raise NotImplementedError

    def _set_analyzer(
        self,
        preset: Preset,
        encoder: Encoder,
        parser: str,
        spans_key: str,
        keep_unary: bool,
        parser_encoder: Encoder | None = None,
    ) -> None:
        name = f"{parser}:{preset.parser}" if parser in ("bundled", "chunks") else parser
        made = make_parser(parser, preset, parser_encoder or encoder)
        self.analyzer = Analyzer(encoder, made, name, spans_key, keep_unary)
        self._find_transformers()

    @property
    def _needs_reference(self) -> bool:
        """Whether it is set up for given trees or parses, which only `score` gets to see."""
        return self.needs_parse or self.analyzer.keep_unary

    def _process(self, docs: list[Doc]) -> list[Doc]:
        """A Doc of a training or evaluation corpus holds two texts, which are aligned."""
        labelled = {doc: texts for doc in docs if (texts := split_texts(doc))}
        self.prepare([doc for doc in docs if doc not in labelled])
        if labelled and not self._needs_reference:
            pairs = [[text.to_doc(self.vocab) for text in texts] for texts in labelled.values()]
            for doc, alignment in zip(labelled, self._align_batch(pairs, None), strict=True):
                set_prediction(doc, alignment)
        return docs

    def _prepare_gold(
        self, examples: Sequence[Example]
    ) -> tuple[list[GoldPair], list[tuple[Prepared, Prepared]]]:
        key = self.analyzer.spans_key
        golds = [GoldPair.from_doc(example.reference, key) for example in examples]
        texts = [text for gold in golds for text in (gold.source, gold.target)]
        prepared = self.prepare([text.to_doc(self.vocab, key) for text in texts])
        return golds, list(zip(prepared[::2], prepared[1::2], strict=True))

    def _use_cache(self, cache: str | Path | None) -> None:
        self._find_transformers()
        for encoder in self._encoders():
            encoder.cache = None if cache is None else Path(cache)

    def _stored_parts(self) -> dict[str, Stored]:
        """What is saved, by file name, in the order of loading."""
        parser, parts = self.analyzer.parser, self._model_parts()
        identity = parser.name if isinstance(parser, BeneparParser) else "bundled"
        parts["parser.bin"] = Stored(parser.to_bytes, parser.from_bytes, identity)
        for name, encoder in zip(("encoder", "parser_encoder"), self._encoders(), strict=False):
            identity = f"{encoder.name}:{encoder.depth}"
            parts[f"{name}.bin"] = Stored(encoder.to_bytes, encoder.from_bytes, identity)
        return parts

    def _encoders(self) -> list[Encoder]:
        encoders = [self.analyzer.encoder, self.analyzer.parser.encoder]
        return [encoder for encoder in dict.fromkeys(encoders) if encoder is not None]

    def _find_transformers(self) -> None:
        pipes = [pipe for _, pipe in self.nlp.components if isinstance(pipe, Transformer)]
        for encoder in self._encoders():
            encoder.listen_to(pipes)

    def _align_batch(self, pairs: Sequence[Any], threshold: float | None) -> list[Alignment]:
        for pair in pairs:
            if isinstance(pair, Text) or not hasattr(pair, "__len__") or len(pair) != 2:
                raise TypeError(f"Expected a (source, target) pair; got {pair!r:.80}.")
        prepared = self.prepare(self._with_docs([text for pair in pairs for text in pair]))
        return self._align_prepared(
            list(zip(prepared[::2], prepared[1::2], strict=True)),
            self.threshold if threshold is None else threshold,
        )

    def _with_docs(self, texts: list[Any]) -> list[Doc | Span]:
        """Run strings through the pipeline, so that they give what their Docs would."""
        for text in texts:
            if not isinstance(text, Text):
                raise TypeError(f"Expected a Doc, a Span or a string; got {type(text).__name__}.")
        strings = [(text, i) for i, text in enumerate(texts) if isinstance(text, str)]
        docs = {i: doc for doc, i in self.nlp.pipe(strings, as_tuples=True)} if strings else {}
        for text, i in strings:
            if i not in docs:
                raise ValueError(f"An error handler dropped the text {text[:40]!r}.")
        return [docs.get(i, text) for i, text in enumerate(texts)]

    def _guarded(
        self, work: Callable[[list[Item]], list[Result]], batch: list[Item]
    ) -> Iterator[Result | None]:
        """Do a batch's work. If it fails, go item by item, so that one spoils no other."""
        try:
            results = work(batch)
        except ModelError:
            raise  # no item is to blame, and every later one would fail too
        except Exception as error:
            if len(batch) == 1:
                self.get_error_handler()(self.name, self, _docs_in(batch[0]), error)
                yield None
                return
        else:
            yield from results
            return
        for item in batch:
            yield from self._guarded(work, [item])

    def _files(self) -> dict[str, Stored]:
        self._find_transformers()
        parts = self._stored_parts()
        cfg = {"format_version": FORMAT_VERSION, "parts": {n: p.identity for n, p in parts.items()}}
        return {"cfg": Stored(lambda: srsly.json_dumps(cfg).encode(), bytes, ""), **parts}

    def _load(self, read: Callable[[str], bytes | None], exclude: set[str]) -> "Aligner":
        stored_cfg = read("cfg")
        cfg: Any = srsly.json_loads(stored_cfg) if stored_cfg else {"parts": {}}
        if stored_cfg:
            FormatError.check_version("This aligner has", cfg.get("format_version"), FORMAT_VERSION)
        for name, part in self._stored_parts().items():
            # A config that now asks for another parser or preset does not get the stored one.
            wanted = cfg["parts"].get(name, part.identity) == part.identity
            wanted = wanted and name.split(".")[0] not in exclude
            if wanted and (data := read(name)) is not None:
                part.load(data)
            elif wanted and name.startswith("model") and "model" not in exclude:
                raise FormatError(f"The saved aligner lacks {name}. Save the pipeline again.")
        self._find_transformers()
        return self


def _new_aligner(cls: type[Aligner]) -> Aligner:
    register_extensions()
    return cls.__new__(cls)


def _docs_in(item: Any) -> list[Doc]:
    if isinstance(item, tuple | list):
        return [doc for part in item for doc in _docs_in(part)]
    return [item] if isinstance(item, Doc) else [item.doc] if isinstance(item, Span) else []
