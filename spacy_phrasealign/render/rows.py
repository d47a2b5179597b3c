"""The rows of the page: what corresponds stands side by side, and both columns read in order."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from ..alignment import Alignment
from ..text.ranges import Range, groups_of
from .marks import Mark, ranges_of


@dataclass(eq=False)
class Group:
    """Lines that correspond, by their numbers on each side."""

    lines: list[list[int]] = field(default_factory=lambda: [[], []])
    moved: bool = False
    changed: bool = False


def rows_of(
    alignment: Alignment, marks: Sequence[Mark], lines: Sequence[Sequence[Range]]
) -> list[tuple[Group, tuple[int, ...]]]:
    """A group and the sides of it to show. One that moved has a row at either place."""
    groups = _groups(alignment, lines)
    _flag(groups, marks, alignment, lines)
    rows: list[tuple[Group, tuple[int, ...]]] = []
    steady = [group for group in groups if all(group.lines) and not group.moved]
    alone = [
        sorted(
            (g for g in groups if g.lines[side] and (g.moved or not g.lines[1 - side])),
            key=lambda group: -group.lines[side][0],
        )
        for side in (0, 1)
    ]
    for group in [*sorted(steady, key=lambda group: group.lines), None]:
        for side, waiting in enumerate(alone):
            while waiting and (not group or waiting[-1].lines[side] < group.lines[side]):
                rows.append((waiting.pop(), (side,)))
        rows += [(group, (0, 1))] if group else []
    return rows


def _line_numbers(lines: Sequence[Range], tokens: Range) -> range:
    first, last = (
        bisect_right(lines, t, key=lambda line: line[0]) for t in (tokens[0], tokens[1] - 1)
    )
    return range(max(first - 1, 0), last)


def _groups(alignment: Alignment, lines: Sequence[Sequence[Range]]) -> list[Group]:
    """The lines of the sentences that correspond, and then each other line."""
    source, target = (
        [_line_numbers(own, sentence) for sentence in text.sentences]
        for text, own in zip(alignment.texts, lines, strict=True)
    )
    joined = groups_of(
        couple
        for left, right in alignment.groups
        for a, b in product(left, right)
        for couple in product(source[a], target[b])
    )
    groups = [Group([list(left), list(right)]) for left, right in joined]
    for side in (0, 1):
        alone = set(range(len(lines[side]))).difference(*(own[side] for own in joined))
        groups += [Group([[], [n]] if side else [[n], []]) for n in sorted(alone)]
    return groups


def _flag(
    groups: Sequence[Group],
    marks: Sequence[Mark],
    alignment: Alignment,
    lines: Sequence[Sequence[Range]],
) -> None:
    owner = [{n: group for group in groups for n in group.lines[side]} for side in (0, 1)]
    changes = alignment.verdict.listed if alignment.verdict else []
    places = [mark.ranges for mark in marks if mark.look != "kept" or mark.move]
    for ranges in places + [ranges_of(change.source, change.target) for change in changes]:
        for side, tokens in enumerate(ranges):
            for number in _line_numbers(lines[side], tokens) if tokens else ():
                owner[side][number].changed = True
    # A group moved if it has words that moved and none that stayed.
    held = {
        (owner[0][number], bool(mark.move))
        for mark in marks
        if mark.paired
        for number in _line_numbers(lines[0], mark.on(0))
    }
    for group in groups:
        group.moved = all(group.lines) and (group, True) in held and (group, False) not in held
