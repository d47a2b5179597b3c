"""The work that is done once for each Doc: its words, their vectors and its tree."""

import hashlib
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from spacy.tokens import Doc, Span, SpanGroup

from ..alignment.text import token_offsets, tree_from_spans
from ..encoding.encoder import Encoder
from ..errors import FormatError
from ..models.types import Side
from ..parsing.benepar_models import BeneparParser
from ..parsing.bundled import BundledParser
from ..parsing.chunks import ChunkParser
from ..parsing.parser import Parser
from ..tree import Tree
from ..weights import FOLDER
from ..words import Words
from .limits import check_length, warn_if_not_english
from .presets import Preset

STAMP_VERSION = 1

_IMPORTED_IN = os.getpid()
_LOCK = threading.RLock()


@dataclass(frozen=True, eq=False)
class Analysis:
    words: Words
    vectors: torch.Tensor
    tree: Tree
    offsets: np.ndarray

    @cached_property
    def side(self) -> Side:
        return Side(self.words.folded, self.vectors, self.tree)


def make_parser(name: str, preset: Preset, encoder: Encoder) -> Parser:
    if name == "bundled":
        return BundledParser(FOLDER / preset.parser, encoder)
    if name == "chunks":
        return ChunkParser(FOLDER / preset.parser, encoder)
    return BeneparParser(name)


def _token_state(doc: Doc) -> bytes:
    return doc.to_array(["ORTH", "SENT_START"]).tobytes()


class Analyzer:
    """Writes the tree to `doc.spans[spans_key]`, unless the user's own is there."""

    def __init__(
        self, encoder: Encoder, parser: Parser, parser_name: str, spans_key: str, keep_unary: bool
    ):
        self.encoder, self.parser, self.spans_key = encoder, parser, spans_key
        self.parser_name = parser_name
        self.keep_unary = keep_unary
        self._known: WeakKeyDictionary[Doc, tuple[Any, Analysis]] = WeakKeyDictionary()

    def __call__(self, docs: Sequence[Doc]) -> list[Analysis]:
        if os.getpid() != _IMPORTED_IN:
            torch.set_num_threads(1)  # OpenMP's thread pool hangs in a forked process
        with _LOCK:
            todo = [doc for doc in dict.fromkeys(docs) if not self._is_current(doc)]
            if todo:
                self._analyse(todo)
            return [self._known[doc][1] for doc in docs]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_known"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _known=WeakKeyDictionary())

    def _is_current(self, doc: Doc) -> bool:
        # Tokens first: once they have changed, the spans may no longer be readable.
        tokens, spans = self._known[doc][0] if doc in self._known else (None, None)
        return tokens == _token_state(doc) and spans == self._span_state(doc)

    def _span_state(self, doc: Doc) -> bytes | None:
        if (group := doc.spans.get(self.spans_key)) is None:
            return None
        return np.array([(s.start_char, s.end_char, s.label) for s in group], "u8").tobytes()

    def _analyse(self, docs: list[Doc]) -> None:
        for doc in docs:
            check_length(doc)
        words = {doc: Words.of(doc) for doc in docs}
        for doc in docs:
            warn_if_not_english(words[doc])
        self._parse({doc: words[doc] for doc in docs if self._needs_parse(doc, words[doc])})
        for doc, vectors in zip(docs, self.encoder(docs, list(words.values())), strict=True):
            spans = doc.spans[self.spans_key]
            keep_unary = self.keep_unary and "tokenization" not in spans.attrs
            tree = tree_from_spans(doc, words[doc], spans, keep_unary=keep_unary)
            analysis = Analysis(words[doc], vectors, tree, token_offsets(doc))
            self._known[doc] = (_token_state(doc), self._span_state(doc)), analysis

    def _stamp(self, words: Words) -> dict[str, Any]:
        shape = repr((words.forms, words.tokens.tolist(), words.sentence_bounds))
        return {
            "format_version": STAMP_VERSION,
            "parser": self.parser_name,
            "tokenization": hashlib.sha256(shape.encode()).hexdigest()[:16],
        }

    def _needs_parse(self, doc: Doc, words: Words) -> bool:
        if self.spans_key not in doc.spans:
            return True
        attrs = doc.spans[self.spans_key].attrs
        if "tokenization" not in attrs:
            return False
        FormatError.check_version("This tree has", attrs.get("format_version"), STAMP_VERSION)
        return not self._stamp(words).items() <= attrs.items()

    def _parse(self, docs: dict[Doc, Words]) -> None:
        vectors: list[torch.Tensor] = []
        if self.parser.encoder is not None and docs:
            encoded = self.parser.encoder(list(docs), list(docs.values()))
            for words, whole in zip(docs.values(), encoded, strict=True):
                vectors += whole.split(np.diff(words.segment_bounds).tolist()) if words else []
        segments = [segment for words in docs.values() for segment in words.segments]
        parsed = iter(self.parser(segments, vectors) if segments else ())
        for doc, words in docs.items():
            spans = [
                Span(doc, *words.token_range(shift + start, shift + end), label)
                for shift in words.segment_bounds[:-1]
                for start, end, label in next(parsed)
            ]
            group = SpanGroup(doc, name=self.spans_key, attrs=self._stamp(words), spans=spans)
            doc.spans[self.spans_key] = group
