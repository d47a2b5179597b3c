"""The replacements that could be drawn around the units."""

from collections.abc import Iterator, Sequence
from itertools import product

from ...text.ranges import Range, Ranges, hull
from .matching import Units
from .unit import Unit

_MAX_JOINED_UNITS = 6
_MAX_SWALLOWED_RUN = 3
# A replacement takes up to this many of the free terms beside it, or else all of them.
_NEAR = 3
_MAX_TAKEN = 12


def replacements(units: Units, ordered: Sequence[Unit]) -> Iterator[Ranges]:
    for number, unit in enumerate(ordered):
        yield from _around(units, ordered[number : number + _MAX_JOINED_UNITS])
        yield from _linkless(units, unit)


def _around(units: Units, run: Sequence[Unit]) -> Iterator[Ranges]:
    """Replacements that hold the first of these units, some of the next, and free terms."""
    for count, last in enumerate(run, 1):
        if last.kept and last.ranges[0][1] - last.ranges[0][0] > _MAX_SWALLOWED_RUN:
            return
        if count > 1 and _are_subject_and_verb(units, run[count - 2], last):
            return
        core = hull(unit.ranges for unit in run[:count])
        sides = zip(units.pair.sides, core, strict=True)
        if any(terms.sentences[start] != terms.sentences[end - 1] for terms, (start, end) in sides):
            return
        if any(hull([core, unit.ranges]) != core for unit in units.within(core)):
            continue
        pair = units.pair
        relations = {pair.relation(unit.ranges) for unit in units.within(core) if not unit.kept}
        harmless, differs = bool(relations - {"related"}), "related" in relations
        for (a, b), (c, d) in product(*(_widened(units, core, side) for side in (0, 1))):
            ranges = (a, b), (c, d)
            if pair.same(a, c) or pair.same(b - 1, d - 1):
                continue
            # A change of meaning must not spread to what stands beside it.
            if (
                differs
                and ranges != core
                and _free_content(units, ranges) > _free_content(units, core)
            ):
                continue
            if not (harmless and pair.relation(ranges) == "related"):
                yield ranges


def _are_subject_and_verb(units: Units, first: Unit, second: Unit) -> bool:
    """Or other parts of a clause, each with a rewording that stands by itself."""
    reworded = all(unit.firm and not unit.kept for unit in (first, second))
    return reworded and second.follows(first) and "S" in units.pair.labels_before(second.ranges)


def _free_content(units: Units, ranges: Ranges) -> int:
    return sum(
        terms.is_content[term] and term not in owners
        for terms, owners, own in zip(units.pair.sides, units.owners, ranges, strict=True)
        for term in range(*own)
    )


def _widened(units: Units, core: Ranges, side: int) -> list[Range]:
    start, end = core[side]
    before, after = (_lengths(units.free_beside(core, side, step)) for step in (-1, 1))
    return [(start - left, end + right) for left in before for right in after]


def _lengths(free: Range) -> list[int]:
    size = free[1] - free[0]
    return [n for n in range(min(size, _MAX_TAKEN) + 1) if n <= _NEAR or n == size]


def _linkless(units: Units, unit: Unit) -> Iterator[Ranges]:
    """Replacements of free terms that lie on the same side of a unit."""
    for step in (-1, 1):
        gaps = [units.free_beside(unit.ranges, side, step) for side in (0, 1)]
        options = [
            [(b - n, b) if step < 0 else (a, a + n) for n in _lengths((a, b))[1:]] for a, b in gaps
        ]
        yield from product(options[0], options[1])
