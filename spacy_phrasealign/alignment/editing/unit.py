"""The pieces that edits are built from, and which of them moved."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...text.ranges import Ranges, runs_of
from .terms import TermPair


@dataclass(eq=False)
class Unit:
    """Terms of both sides that belong together.

    differs: the meaning changed here.
    firm: it may become part of a larger replacement, but never a drop and an addition.
    """

    ranges: Ranges
    kept: bool = False
    differs: bool = False
    firm: bool = False
    moved: bool = False

    def follows(self, other: "Unit") -> bool:
        return all(a[1] == b[0] for a, b in zip(other.ranges, self.ranges, strict=True))


def mark_moves(pair: TermPair, units: Sequence[Unit]) -> None:
    """The most words that can stay in order do; the rest moved. `units` are in side 0's order."""
    rank = _ranks(units)
    # A Fenwick tree of (words, last unit) for the best run ending at or below each rank.
    best = [(0, -1)] * (len(units) + 1)

    def best_up_to(position: int) -> tuple[int, int]:
        found = best[0]
        while position:
            found = max(found, best[position])
            position -= position & -position
        return found

    previous = []
    for number, unit in enumerate(units):
        unit.moved = True
        weight, before = best_up_to(rank[unit])
        previous.append(before)
        for terms, (start, end) in zip(pair.sides, unit.ranges, strict=True):
            weight += end - start + sum(terms.is_content[start:end])
        position = rank[unit]
        while position < len(best):
            best[position] = max(best[position], (weight, number))
            position += position & -position
    number = best_up_to(len(units))[1]
    while number >= 0:
        units[number].moved = False
        number = previous[number]


def moved_runs(units: Sequence[Unit]) -> list[list[Unit]]:
    """The moved units, together where they are neighbours on both sides."""
    rank = _ranks(units)

    def goes_on(run: list[Unit], unit: Unit) -> bool:
        return run[-1].moved and unit.moved and rank[unit] == rank[run[-1]] + 1

    return [run for run in runs_of(units, goes_on) if run[0].moved]


def _ranks(units: Sequence[Unit]) -> dict[Unit, int]:
    return {unit: r for r, unit in enumerate(sorted(units, key=lambda u: u.ranges[1]), 1)}
