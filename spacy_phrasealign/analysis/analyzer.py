"""The work that is done once for each Doc, in two stages: its words, and then the models."""

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc, Span

from ..devices import give_back_memory
from ..memo import DocMemo
from ..networks.encoding.encoder import Encoder, Request
from ..networks.parsing.benepar_models import BeneparParser
from ..networks.parsing.bundled import BundledParser
from ..networks.parsing.chunks import ChunkParser
from ..networks.parsing.dependencies import phrases_of
from ..text.analysed import AnalysedText, extent_of, outer_layers, token_offsets, tree_from_spans
from ..text.limits import check_length, warn_if_not_english
from ..text.ranges import Range
from ..text.stamps import is_outdated, is_stamped, stamped_group
from ..text.tree import Tree, with_roots
from ..text.words import Words
from ..weights import FOLDER
from ..weights.presets import Preset

_DEPENDENCIES = "dependencies"
_IMPORTED_IN = os.getpid()
_LOCK = threading.RLock()

Need = tuple[AnalysedText, Sequence[Range]]  # a text, and the words that the models must read


class _Known(NamedTuple):
    """An analysed text without its Doc, which a memo must not keep alive."""

    words: Words
    offsets: np.ndarray
    tree: Tree
    unparsed: frozenset[int]
    state: tuple[bytes, bytes]  # of the Doc's tokens and of its tree, for which this holds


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
        self._known = DocMemo()
        self._parses = DocMemo()  # for Words whose tree is ours: each parsed segment's brackets

    @property
    def encoders(self) -> list[Encoder]:
        return [own for own in dict.fromkeys([self.encoder, self.parser.encoder]) if own]

    def outline(self, texts: Sequence[Doc | Span]) -> list[AnalysedText]:
        """Words, blocks and sentences, and the tree as far as there is one. No model runs."""
        docs = [text if isinstance(text, Doc) else text.doc for text in texts]
        with _LOCK:
            new = [doc for doc in dict.fromkeys(docs) if not self._is_current(doc)]
            for doc in new:
                check_length(doc)
            for doc in new:
                self._begin(doc)
            known = [self._known[doc] for doc in docs]
        return [
            AnalysedText(doc, own.words, own.tree, own.offsets, extent_of(text), own.unparsed)
            for doc, text, own in zip(docs, texts, known, strict=True)
        ]

    def read(self, needs: Sequence[Need]) -> list[AnalysedText]:
        """The texts with vectors and trees for these words, made in one batch."""
        if os.getpid() != _IMPORTED_IN:
            torch.set_num_threads(1)  # OpenMP's thread pool hangs in a forked process
        requests = [(t.doc, t.words, t.words.segments_in(ranges)) for t, ranges in needs]
        with _LOCK:
            vectors = self.encoder(requests)
            self._parse(requests)
            texts = [self._with_parses(text) if text.unparsed else text for text, _ in needs]
        return [
            replace(text, vectors={**text.vectors, **own})
            for text, own in zip(texts, vectors, strict=True)
        ]

    def release(self, text: AnalysedText, still_needed: Sequence[Range]) -> None:
        """Of other words, keep only what a judge reads. Aligning the Doc again encodes them."""
        done = set(text.vectors).difference(text.words.segments_in(still_needed))
        for encoder in self.encoders:
            encoder.forget(text.doc, done)
        for number in done:
            text.vectors[number] = outer_layers(text.vectors[number]).contiguous()
        give_back_memory()

    def _is_current(self, doc: Doc) -> bool:
        # Tokens first: once they have changed, the spans may no longer be readable.
        known = self._known.get(doc)
        if known is None or known.state[0] != self._token_state(doc):
            return False
        return known.state[1] == self._span_state(doc)

    def _token_state(self, doc: Doc) -> bytes:
        parse = ["HEAD", "DEP"] if self._reads_parses else []
        return doc.to_array(["ORTH", "SENT_START", *parse]).tobytes()

    def _span_state(self, doc: Doc) -> bytes:
        if (group := doc.spans.get(self.spans_key)) is None:
            return b"none"
        return np.array([(s.start_char, s.end_char, s.label) for s in group], "u8").tobytes()

    def _parser_of(self, doc: Doc) -> str:
        parsed = self._reads_parses and doc.has_annotation("DEP")
        return _DEPENDENCIES if parsed else self.parser_name

    def _begin(self, doc: Doc) -> None:
        words = Words.of(doc, doc.lang_ if self.multilingual else "en")
        warn_if_not_english(words, self.multilingual)
        group = doc.spans.get(self.spans_key)
        if group is None or is_outdated(group, words, self._parser_of(doc)):
            self._parses[words] = {}
            tree, unparsed = self._tree(words, doc)
        else:
            keep_unary = self.keep_unary and not is_stamped(group)
            tree, unparsed = tree_from_spans(doc, words, group, keep_unary=keep_unary), frozenset()
        state = self._token_state(doc), self._span_state(doc)
        self._known[doc] = _Known(words, token_offsets(doc), tree, unparsed, state)

    def _parse(self, requests: Sequence[Request]) -> None:
        todo: dict[Words, tuple[Doc, set[int]]] = {}
        for doc, words, numbers in requests:
            if (parses := self._parses.get(words)) is not None:
                missing = set(numbers).difference(parses)
                todo.setdefault(words, (doc, set()))[1].update(missing)
        left: list[Request] = []
        for words, (doc, missing) in todo.items():
            if self._parser_of(doc) != _DEPENDENCIES:
                left += [(doc, words, sorted(missing))] * bool(missing)
                continue
            for n in missing:
                tokens = words.tokens[slice(*words.segment_bounds[n : n + 2])].tolist()
                self._parses[words][n] = phrases_of([doc[i] for i in tokens])
        if places := [(words, n) for _, words, numbers in left for n in numbers]:
            encoded = self.parser.encoder(left) if self.parser.encoder else []
            segments = [words.segments[n] for words, n in places]
            parsed = self.parser(segments, [own for each in encoded for own in each.values()])
            for (words, n), brackets in zip(places, parsed, strict=True):
                self._parses[words][n] = brackets

    def _with_parses(self, text: AnalysedText) -> AnalysedText:
        doc, words, known = text.doc, text.words, self._known[text.doc]
        if known.words is not words or not self._is_current(doc):  # it has changed since
            tree, unparsed = self._tree(words, None)
        elif known.unparsed.isdisjoint(self._parses[words]):
            tree, unparsed = known.tree, known.unparsed
        else:
            tree, unparsed = self._tree(words, doc)
            state = known.state[0], self._span_state(doc)
            self._known[doc] = known._replace(tree=tree, unparsed=unparsed, state=state)
        return replace(text, tree=tree, unparsed=unparsed)

    def _tree(self, words: Words, doc: Doc | None) -> tuple[Tree, frozenset[int]]:
        """From the segments that were parsed so far, and which were not. `doc` gets it too."""
        parses, bounds, key = self._parses[words], words.segment_bounds, self.spans_key
        unparsed = frozenset(range(len(bounds) - 1)).difference(parses)
        brackets = [
            (start + shift, end + shift, label)
            for n, shift in enumerate(bounds[:-1])
            for start, end, label in parses.get(n, [(0, bounds[n + 1] - shift, "S")])
        ]
        if doc is not None:
            parser = self._parser_of(doc)
            doc.spans[key] = stamped_group(doc, key, words, parser, brackets, not unparsed)
        return Tree.from_brackets(len(words), with_roots(bounds, brackets)), unparsed
