"""The work that is done once for each Doc: its words, their vectors and its tree."""

import os
import threading
from collections.abc import Sequence

import numpy as np
import torch
from spacy.tokens import Doc, Span

from ..alignment.analysed import AnalysedText, extent_of, token_offsets, tree_from_spans
from ..devices import current_device, on_device
from ..encoding.encoder import Encoder
from ..memo import DocMemo
from ..parsing.benepar_models import BeneparParser
from ..parsing.bundled import BundledParser
from ..parsing.chunks import ChunkParser
from ..parsing.dependencies import phrases_of
from ..tree import Tree, with_roots
from ..weights import FOLDER
from ..weights.presets import Preset
from ..words import Words
from .deferred import Reading, Request, is_deferring, text_of
from .limits import check_length, warn_if_not_english
from .promises import is_promised, promise
from .stamps import is_outdated, is_stamped, stamped_group

_PROMISED = b"promised"
_DEPENDENCIES = "dependencies"
_IMPORTED_IN = os.getpid()
_LOCK = threading.RLock()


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
        self.multilingual = preset.multilingual
        self._reads_parses = preset.multilingual and parser == "bundled"
        self._known = DocMemo()  # readings, since a text would keep its Doc alive

    @property
    def encoders(self) -> list[Encoder]:
        return [own for own in dict.fromkeys([self.encoder, self.parser.encoder]) if own]

    def __call__(self, texts: Sequence[Doc | Span]) -> list[AnalysedText]:
        docs = [text if isinstance(text, Doc) else text.doc for text in texts]
        wait = is_deferring() and all(encoder.encodes_parts for encoder in self.encoders)
        return [
            text_of(doc, extent_of(text), reading, self._read)
            for doc, text, reading in zip(docs, texts, self._analyse(docs, wait), strict=True)
        ]

    def _analyse(self, docs: Sequence[Doc], wait: bool) -> list[Reading]:
        with _LOCK:
            new = [doc for doc in dict.fromkeys(docs) if not self._is_current(doc)]
            for doc in new:
                check_length(doc)
            for doc in new:
                self._known[doc] = self._begin(doc)
            readings = [self._known[doc] for doc in docs]
            if not wait:
                self._read(
                    [Request(d, r, r.all_segments) for d, r in zip(docs, readings, strict=True)]
                )
            return readings

    def _is_current(self, doc: Doc) -> bool:
        # Tokens first: once they have changed, the spans may no longer be readable.
        known = self._known.get(doc)
        return bool(
            known
            and known.tokens == self._token_state(doc)
            and known.spans == self._span_state(doc)
        )

    def _token_state(self, doc: Doc) -> bytes:
        parse = ["HEAD", "DEP"] if self._reads_parses else []
        return doc.to_array(["ORTH", "SENT_START", *parse]).tobytes()

    def _span_state(self, doc: Doc) -> bytes | None:
        if is_promised(doc, self.spans_key):
            return _PROMISED
        if (group := doc.spans.get(self.spans_key)) is None:
            return None
        return np.array([(s.start_char, s.end_char, s.label) for s in group], "u8").tobytes()

    def _begin(self, doc: Doc) -> Reading:
        """The words, and the tree if the Doc has one that holds."""
        words, key = Words.of(doc, doc.lang_ if self.multilingual else "en"), self.spans_key
        warn_if_not_english(words, self.multilingual)
        parsed = self._reads_parses and doc.has_annotation("DEP")
        parser = _DEPENDENCIES if parsed else self.parser_name
        state = self._token_state(doc)
        reading = Reading(words, token_offsets(doc), current_device(), state, parser)
        group = None if is_promised(doc, key) else doc.spans.get(key)
        if group is None or is_outdated(group, words, parser):
            promise(doc, key, lambda own: self._analyse([own], wait=False))
        else:
            keep_unary = self.keep_unary and not is_stamped(group)
            reading.tree = tree_from_spans(doc, words, group, keep_unary=keep_unary)
        reading.spans = self._span_state(doc)
        return reading

    def _read(self, requests: Sequence[Request]) -> None:
        if os.getpid() != _IMPORTED_IN:
            torch.set_num_threads(1)  # OpenMP's thread pool hangs in a forked process
        with _LOCK:
            todo = _still_missing(requests)
            if not todo:
                return
            with on_device(todo[0].reading.device):
                self._parse([request for request in todo if request.reading.tree is None])
                for request, parts in zip(todo, _encode(self.encoder, todo), strict=True):
                    request.reading.parts.update(zip(request.segments, parts, strict=True))
                self._finish(
                    [r for r in todo if len(r.reading.parts) == len(r.reading.all_segments)]
                )

    def _parse(self, requests: list[Request]) -> None:
        for doc, reading, numbers in (r for r in requests if r.reading.parser == _DEPENDENCIES):
            tokens, bounds = reading.words.tokens.tolist(), reading.words.segment_bounds
            for n in numbers:
                reading.brackets[n] = phrases_of(
                    [doc[i] for i in tokens[bounds[n] : bounds[n + 1]]]
                )
        requests = [request for request in requests if request.reading.parser != _DEPENDENCIES]
        places = [(reading, number) for _, reading, numbers in requests for number in numbers]
        if not places:
            return
        encoded = _encode(self.parser.encoder, requests) if self.parser.encoder else []
        segments = [reading.words.segments[number] for reading, number in places]
        parsed = self.parser(segments, [vectors for own in encoded for vectors in own])
        for (reading, number), brackets in zip(places, parsed, strict=True):
            reading.brackets[number] = brackets

    def _finish(self, requests: list[Request]) -> None:
        if not requests:
            return
        docs, words = [r.doc for r in requests], [r.reading.words for r in requests]
        for (doc, reading, _), vectors in zip(requests, self.encoder(docs, words), strict=True):
            if reading.tree is None:
                brackets = reading.brackets_of(reading.all_segments)
                reading.tree = Tree.from_brackets(
                    len(reading.words), with_roots(reading.words.segment_bounds, brackets)
                )
                if is_promised(doc, self.spans_key) and reading.tokens == self._token_state(doc):
                    doc.spans[self.spans_key] = stamped_group(
                        doc, self.spans_key, reading.words, reading.parser, brackets
                    )
                    reading.spans = self._span_state(doc)
            reading.vectors, reading.parts = vectors, {}


def _still_missing(requests: Sequence[Request]) -> list[Request]:
    """One request for each reading that lacks something. One without words lacks its end."""
    merged: dict[Reading, tuple[Doc, set[int]]] = {}
    for doc, reading, segments in requests:
        if reading.vectors is None:
            merged.setdefault(reading, (doc, set()))[1].update(segments)
    return [
        Request(doc, reading, missing)
        for reading, (doc, segments) in merged.items()
        if (missing := sorted(n for n in segments if n not in reading.parts)) or not reading.words
    ]


def _encode(encoder: Encoder, requests: Sequence[Request]) -> list[list[torch.Tensor]]:
    """The vectors of each segment that is asked for."""
    whole = [r for r in requests if len(r.segments) == len(r.reading.all_segments)]
    found: dict[Reading, list[torch.Tensor]] = {}
    encoded = encoder([r.doc for r in whole], [r.reading.words for r in whole]) if whole else []
    for (_, reading, _), vectors in zip(whole, encoded, strict=True):
        sizes = np.diff(reading.words.segment_bounds).tolist()
        found[reading] = list(vectors.split(sizes)) if sizes else []
    if some := [r for r in requests if r.reading not in found]:
        wanted = [(r.doc, [r.reading.words.segments[n] for n in r.segments]) for r in some]
        found.update(zip((r.reading for r in some), encoder.parts(wanted), strict=True))
    return [found[request.reading] for request in requests]
