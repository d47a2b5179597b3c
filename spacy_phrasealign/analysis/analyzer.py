"""The work that is done once for each Doc: its words, their vectors and its tree."""

import hashlib
import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc, Span, SpanGroup

from ..alignment.analysed import AnalysedText, extent_of, token_offsets, tree_from_spans
from ..encoding.encoder import Encoder
from ..errors import FormatError
from ..memo import DocMemo
from ..parsing.benepar_models import BeneparParser
from ..parsing.bundled import BundledParser
from ..parsing.chunks import ChunkParser
from ..weights import FOLDER
from ..weights.presets import Preset
from ..words import Words
from .limits import check_length, warn_if_not_english

STAMP_VERSION = 1

_IMPORTED_IN = os.getpid()
_LOCK = threading.RLock()


def _token_state(doc: Doc) -> bytes:
    return doc.to_array(["ORTH", "SENT_START"]).tobytes()


class Analyzer:
    """Writes the tree to `doc.spans[spans_key]`, unless the user's own is there."""

    def __init__(
        self,
        encoder: Encoder,
        preset: Preset,
        parser: str,
        spans_key: str,
        keep_unary: bool = False,
    ):
        self.encoder, self.spans_key, self.keep_unary = encoder, spans_key, keep_unary
        self.parser: BundledParser | BeneparParser = BeneparParser(parser)
        self.parser_name = parser
        if bundled := {"bundled": BundledParser, "chunks": ChunkParser}.get(parser):
            wanted = Encoder(**preset.encoder)
            if (wanted.name, wanted.layers) == (encoder.name, encoder.layers):
                encoder.backbone, wanted = wanted.backbone, encoder
            self.parser = bundled(FOLDER / preset.parser, wanted)
            self.parser_name = f"{parser}:{preset.parser}"
        self._known = DocMemo()  # a text's fields, since the text itself would keep its Doc alive

    @property
    def encoders(self) -> list[Encoder]:
        return [own for own in dict.fromkeys([self.encoder, self.parser.encoder]) if own]

    def __call__(self, texts: Sequence[Doc | Span]) -> list[AnalysedText]:
        docs = [text if isinstance(text, Doc) else text.doc for text in texts]
        if os.getpid() != _IMPORTED_IN:
            torch.set_num_threads(1)  # OpenMP's thread pool hangs in a forked process
        with _LOCK:
            todo = [doc for doc in dict.fromkeys(docs) if not self._is_current(doc)]
            if todo:
                self._analyse(todo)
            return [
                AnalysedText(doc, extent=extent_of(text), **self._known[doc][1])
                for doc, text in zip(docs, texts, strict=True)
            ]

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
            fields = {
                "words": words[doc],
                "tree": tree,
                "offsets": token_offsets(doc),
                "vectors": vectors,
            }
            self._known[doc] = (_token_state(doc), self._span_state(doc)), fields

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
