"""A text whose sentences are encoded and parsed when they are first needed."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc

from ..alignment.analysed import AnalysedText
from ..alignment.rows import Range
from ..tree import Bracket, Tree, with_roots
from ..words import Words

_deferring = ContextVar("deferring", default=False)


@contextmanager
def deferred() -> Iterator[None]:
    """In here, analysis stops at the words. `doc.spans` gets its tree when that is read."""
    token = _deferring.set(True)
    try:
        yield
    finally:
        _deferring.reset(token)


def is_deferring() -> bool:
    return _deferring.get()


@dataclass(eq=False)
class Reading:
    """What is known of a Doc so far. Until all is, `brackets` and `parts` have some segments'.

    `tokens` and `spans` are the state of the Doc that it holds for. `parser` makes its tree.
    """

    words: Words
    offsets: np.ndarray
    device: torch.device
    tokens: bytes
    parser: str
    spans: bytes | None = None
    tree: Tree | None = None
    vectors: torch.Tensor | None = None
    brackets: dict[int, list[Bracket]] = field(default_factory=dict)
    parts: dict[int, torch.Tensor] = field(default_factory=dict)

    @property
    def all_segments(self) -> range:
        return range(len(self.words.segments))

    def segments_in(self, ranges: Iterable[Range]) -> list[int]:
        bounds = self.words.segment_bounds
        found = (range(bisect_right(bounds, a) - 1, bisect_left(bounds, b)) for a, b in ranges)
        return sorted(set().union(*found))

    def brackets_of(self, segments: Iterable[int]) -> list[Bracket]:
        """In the words of these segments, one after another."""
        found, shift = [], 0
        for number in segments:
            found += [(a + shift, b + shift, label) for a, b, label in self.brackets[number]]
            shift += len(self.words.segments[number].words)
        return found


class Request(NamedTuple):
    doc: Doc
    reading: Reading
    segments: Sequence[int]


class DeferredText(AnalysedText):
    """`read` fills in the readings that it is asked for, in one batch."""

    reading: Reading
    read: Callable[[Sequence[Request]], None]

    def __init__(
        self, doc: Doc, extent: Range, reading: Reading, read: Callable[[Sequence[Request]], None]
    ):
        known = {"doc": doc, "words": reading.words, "offsets": reading.offsets, "extent": extent}
        vars(self).update(known, reading=reading, read=read)

    def __repr__(self) -> str:
        return f"<DeferredText: {len(self.words)} words>"

    @property
    def has_tree(self) -> bool:
        return self.reading.tree is not None

    @property
    def tree(self) -> Tree:  # type: ignore[override]
        if self.reading.tree is None:
            self._need([(0, len(self.words))])
        assert self.reading.tree is not None
        return self.reading.tree

    @property
    def vectors(self) -> torch.Tensor | None:  # type: ignore[override]
        self._need([(0, len(self.words))])
        return self.reading.vectors

    def tree_of(self, ranges: Sequence[Range]) -> Tree:
        if self.has_tree:
            return super().tree_of(ranges)
        segments = self._need(ranges)
        bounds = self._places(segments)
        forest = Tree.from_brackets(
            bounds[-1], with_roots(bounds, self.reading.brackets_of(segments))
        )
        return forest.select(self._within(segments, ranges))[0]

    def vectors_of(self, ranges: Sequence[Range]) -> torch.Tensor:
        segments, parts = self._need(ranges), self.reading.parts
        if self.reading.vectors is not None:
            return super().vectors_of(ranges)
        joined = torch.cat([parts[number] for number in segments])
        return torch.cat([joined[start:end] for start, end in self._within(segments, ranges)])

    def _need(self, ranges: Sequence[Range]) -> list[int]:
        segments = self.reading.segments_in(ranges)
        self.read([Request(self.doc, self.reading, segments)])
        return segments

    def _places(self, segments: Sequence[int]) -> list[int]:
        return [0, *accumulate(len(self.words.segments[number].words) for number in segments)]

    def _within(self, segments: Sequence[int], ranges: Sequence[Range]) -> list[Range]:
        """Where the ranges lie once these segments are put end to end."""
        starts = [self.words.segment_bounds[number] for number in segments]
        places = self._places(segments)
        shifts = [places[n] - starts[n] for a, _ in ranges for n in [bisect_right(starts, a) - 1]]
        return [(a + shift, b + shift) for (a, b), shift in zip(ranges, shifts, strict=True)]


def read_together(needs: Sequence[tuple[AnalysedText, Sequence[Range]]]) -> list[AnalysedText]:
    """Encode and parse these words of one analyzer's texts in a batch, and give the texts back."""
    waiting = [(text, ranges) for text, ranges in needs if isinstance(text, DeferredText)]
    if waiting:
        waiting[0][0].read(
            [Request(t.doc, t.reading, t.reading.segments_in(r)) for t, r in waiting]
        )
    return [
        text_of(text.doc, text.extent, text.reading, text.read)
        if isinstance(text, DeferredText)
        else text
        for text, _ in needs
    ]


def text_of(
    doc: Doc, extent: Range, reading: Reading, read: Callable[[Sequence[Request]], None]
) -> AnalysedText:
    if reading.tree is None or reading.vectors is None:
        return DeferredText(doc, extent, reading, read)
    return AnalysedText(doc, reading.words, reading.tree, reading.offsets, extent, reading.vectors)
