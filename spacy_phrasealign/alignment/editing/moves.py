"""Which units moved."""

from collections.abc import Sequence

from .terms import TermPair
from .unit import Unit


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
    runs: list[list[Unit]] = []
    for before, unit in zip([None, *units], units, strict=False):
        if unit.moved:
            if not (before and before.moved and rank[unit] == rank[before] + 1):
                runs.append([])
            runs[-1].append(unit)
    return runs


def _ranks(units: Sequence[Unit]) -> dict[Unit, int]:
    return {unit: r for r, unit in enumerate(sorted(units, key=lambda u: u.ranges[1]), 1)}
