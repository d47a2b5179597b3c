"""All the ways to read a stretch as edits, as a graph whose paths are the readings.

A path goes through both sides in order. Between two of its kept or replaced stretches it drops
what lies on side 0, and then what lies on side 1. It steps over what moved.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from ...text.ranges import Range, Ranges, hull
from .candidates import replacements
from .matching import Units
from .unit import Unit

NOTHING = (0, 0)

_MAX_DISSOLVED_UNITS = 6
_PAIRED, _DROPPED, _READY = range(3)

Node = tuple[int, int, int]  # both positions, and how far the step between them has come


class Step(NamedTuple):
    """`edits` are numbers in `Lattice.edits`."""

    start: int
    end: int
    edits: tuple[int, ...]


class Lattice:
    """`steps` are sorted so that each comes after all that lead to it. Node 0 is the start.

    inside: the units in `bounds`, in order. All but the `steady` ones are stepped over, unless
        a replacement holds both their ends.
    """

    def __init__(self, units: Units, bounds: Ranges, inside: Sequence[Unit], steady: set[Unit]):
        self.units, self.steady = units, [unit for unit in inside if unit in steady]
        self._is_steady = steady.__contains__
        self._numbers: dict[Ranges, int] = {}
        paired = {unit.ranges for unit in self.steady} | {
            ranges for ranges in replacements(units, inside) if hull([bounds, ranges]) == bounds
        }
        (a, b), (c, d) = bounds
        steps = list(self._steps((a, c), (b, d), sorted(paired)))
        nodes = {(a, c, _PAIRED), *(step[1] for step in steps)}
        rank = {
            node: n for n, node in enumerate(sorted(nodes, key=lambda n: (n[0] + n[1], n[2], n)))
        }
        self.last = rank[b, d, _READY]
        alive, useful = {self.last}, []
        for start, end, edits in sorted(steps, key=lambda step: -rank[step[0]]):
            if rank[end] in alive:
                alive.add(rank[start])
                useful.append((rank[start], rank[end], edits))
        self.steps = [Step(s, e, tuple(map(self._number, edits))) for s, e, edits in useful[::-1]]
        self.edits = list(self._numbers)

    @classmethod
    def of_all(cls, units: Units) -> "Lattice":
        (first, second), ordered = units.pair.sides, units.ordered()
        steady = {unit for unit in ordered if not unit.moved}
        return cls(units, ((0, len(first)), (0, len(second))), ordered, steady)

    def best(self, scores: Sequence[float]) -> list[Ranges]:
        """The edits of the path whose scores have the largest sum."""
        totals, taken = {0: 0.0}, {}
        for step in self.steps:
            total = totals[step.start] + sum(scores[number] for number in step.edits)
            if step.end not in totals or total > totals[step.end]:
                totals[step.end], taken[step.end] = total, step
        found, node = [], self.last
        while node:
            found += [self.edits[number] for number in taken[node].edits]
            node = taken[node].start
        return found[::-1]

    def contested(self) -> list[int]:
        """The edits that some path does without. No other needs a score."""
        found: set[int] = set()
        reach = 0
        for start, own in groupby(self.steps, lambda step: step.start):
            steps = list(own)
            if len(steps) > 1 or start < reach:
                found.update(number for step in steps for number in step.edits)
            reach = max(reach, *(step.end for step in steps))
        return sorted(found)

    def _number(self, edit: Ranges) -> int:
        return self._numbers.setdefault(edit, len(self._numbers))

    def _steps(
        self, first: tuple[int, int], last: tuple[int, int], paired: list[Ranges]
    ) -> Iterator[tuple[Node, Node, tuple[Ranges, ...]]]:
        starting: dict[int, dict[int, list[Ranges]]] = {last[0]: {last[1]: []}}
        for ranges in paired:
            starting.setdefault(ranges[0][0], {}).setdefault(ranges[1][0], []).append(ranges)
        starts = sorted(starting)
        reach = [cache(partial(self._reach, side, last[side])) for side in (0, 1)]
        dropped = [cache(partial(self._dropped, side)) for side in (0, 1)]

        def onward(node: Node) -> Iterator[tuple[Node, tuple[Ranges, ...]]]:
            i, j, phase = node
            if phase == _PAIRED:
                for start in starts[bisect_left(starts, i) : bisect_right(starts, reach[0](i))]:
                    yield (start, j, _DROPPED), dropped[0](i, start)
            elif phase == _DROPPED:
                for start in starting[i]:
                    if j <= start <= reach[1](j):
                        yield (i, start, _READY), dropped[1](j, start)
            else:
                for ranges in starting[i][j]:
                    yield (ranges[0][1], ranges[1][1], _PAIRED), (ranges,)

        todo: list[Node] = [(*first, _PAIRED)]
        seen = set(todo)
        while todo:
            for following, edits in onward(node := todo.pop()):
                yield node, following, edits
                if following not in seen:
                    seen.add(following)
                    todo.append(following)

    def _reach(self, side: int, last: int, position: int) -> int:
        """How far a drop can go from a position: never over a firm unit that stays in place."""
        first = bisect_left(self.steady, position, key=lambda unit: unit.ranges[side][0])
        ahead = self.steady[first : first + _MAX_DISSOLVED_UNITS + 1]
        stops = [unit for unit in ahead if unit.firm] + ahead[_MAX_DISSOLVED_UNITS:]
        return stops[0].ranges[side][0] if stops else last

    def _dropped(self, side: int, start: int, end: int) -> tuple[Ranges, ...]:
        """The stretches between what moved, in the sentences that have any unit."""
        terms, owners = self.units.pair.sides[side], self.units.owners[side]

        def place(term: int) -> Range | None:
            free = term not in owners or self._is_steady(owners[term])
            return terms.sentences[term] if free else None

        found = []
        for sentence, run in groupby(range(start, end), place):
            first, *rest = run
            own = first, first + len(rest) + 1
            if sentence and (own != sentence or any(term in owners for term in range(*own))):
                found.append((NOTHING, own) if side else (own, NOTHING))
        return tuple(found)
