"""Edit F1 and sentence F1."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from spacy.tokens import Span

from ..alignment import Alignment, Edit
from ..alignment.rows import Ranges


class Tally(NamedTuple):
    right: int
    found: int
    gold: int

    @classmethod
    def of(cls, found: set, gold: set) -> "Tally":
        return cls(len(found & gold), len(found), len(gold))

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls(*map(sum, zip(*tallies, strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.gold) if self.found + self.gold else 1.0

    def __str__(self) -> str:
        precision, recall = (100 * self.right / max(1, n) for n in (self.found, self.gold))
        return f"P {precision:.1f}  R {recall:.1f}  F1 {100 * self.f1:.1f}"


def edit_ranges(edits: Iterable[Edit]) -> set[Ranges]:
    """The tokens of all edits but the keeps. A side that has nothing is (0, 0)."""

    def tokens(span: Span | None) -> tuple[int, int]:
        return (0, 0) if span is None else (span.start, span.end)

    return {(tokens(edit.source), tokens(edit.target)) for edit in edits if edit.op != "keep"}


def tally_edits(found: set[Ranges], alternatives: Sequence[set[Ranges]]) -> Tally:
    """Against the alternative that fits best."""
    return max((Tally.of(found, gold) for gold in alternatives), key=lambda tally: tally.f1)


def joined(parts: Sequence[str]) -> str:
    return " ".join(filter(None, parts))


def tally_sentences(alignment: Alignment, source: Sequence[str], target: Sequence[str]) -> Tally:
    """Of the pairs of numbered parts that `sentences` connects. Each text is `joined` parts."""
    extents = [list(_extents(parts)) for parts in (source, target)]
    found: set[tuple[int, ...]] = set()
    for group in alignment.sentences:
        numbers = (
            {n for s in spans for n, start, end in own if s.start_char < end and start < s.end_char}
            for spans, own in zip(group, extents, strict=True)
        )
        found.update(product(*numbers))
    return Tally.of(found, {(n, n) for n, part in enumerate(target) if part and source[n]})


def _extents(parts: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    start = 0
    for number, part in enumerate(parts):
        if part:
            yield number, start, start + len(part)
            start += len(part) + 1
