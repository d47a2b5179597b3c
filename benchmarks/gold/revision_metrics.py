"""Edit F1 and sentence F1."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from spacy.tokens import Span

from spacy_phrasealign.alignment import Alignment, Edit
from spacy_phrasealign.text.ranges import Link, Ranges

from .versions import Versions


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


def parts_of(spans: Iterable[Span], parts: Sequence[str]) -> set[int]:
    """The numbers of the parts that these spans of their text have words of."""
    starts = list(accumulate(map(len, parts), initial=0))
    return {
        n
        for span in spans
        for n in range(
            bisect_right(starts, span.start_char) - 1, bisect_left(starts, span.end_char)
        )
        if parts[n].strip()
    }


def connected(alignment: Alignment, gold: Versions) -> set[Link]:
    """The couples of parts that `sentences` connects."""
    return {
        couple
        for left, right in alignment.sentences
        for couple in product(parts_of(left, gold.source), parts_of(right, gold.target))
    }


def tally_sentences(found: set[Link], gold: Versions, identical: bool = True) -> Tally:
    """`identical`: whether couples of the very same sentence count."""
    own, right = (
        {(i, j) for i, j in couples if identical or gold.source[i] != gold.target[j]}
        for couples in (found, gold.couples)
    )
    return Tally.of(own, right)


def left_alone(found: set[Link], gold: Versions) -> list[bool]:
    """For each sentence that was dropped or added, whether it has no partner."""
    return [
        all(couple[side] != n for couple in found)
        for side, parts in enumerate((gold.source, gold.target))
        for n in set(range(len(parts))) - {couple[side] for couple in gold.couples}
        if parts[n].strip()
    ]
