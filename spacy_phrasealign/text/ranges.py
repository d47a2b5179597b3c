"""Places in a text, in words or in tokens. An end is exclusive."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Range = tuple[int, int]
Ranges = tuple[Range, Range]  # in the source, and in the target
Link = tuple[int, int]


# Sentences that correspond, by their numbers in the source and in the target.
Group = tuple[tuple[int, ...], tuple[int, ...]]

Item = TypeVar("Item")


def runs_of(items: Iterable[Item], goes_on: Callable[[list[Item], Item], bool]) -> list[list[Item]]:
    """The items in order, cut before each that does not go on from the run so far."""
    runs: list[list[Item]] = []
    for item in items:
        if not (runs and goes_on(runs[-1], item)):
            runs.append([])
        runs[-1].append(item)
    return runs


def groups_of(couples: Iterable[Link]) -> list[Group]:
    """What these couples of a source's and a target's items connect, in source order."""
    partners: tuple[dict[int, list[int]], ...] = {}, {}
    for couple in couples:
        for side in (0, 1):
            partners[side].setdefault(couple[side], []).append(couple[1 - side])
    groups = []
    for first in sorted(partners[0]):
        members: tuple[list[int], ...] = [], []
        reached = [(0, first)]
        for side, item in reached:
            if item in partners[side]:
                members[side].append(item)
                reached += [(1 - side, other) for other in partners[side].pop(item)]
        groups += [(tuple(sorted(members[0])), tuple(sorted(members[1])))] if members[0] else []
    return groups


def in_order(links: Iterable[Link]) -> list[Link]:
    """As many of these one-to-one links as can stay in order on both sides. The rest moved."""
    ends: list[Link] = []  # of the best run of each length
    before: dict[Link, Link | None] = {}
    for link in sorted(links):
        length = bisect_left(ends, link[1], key=lambda end: end[1])
        before[link] = ends[length - 1] if length else None
        ends[length : length + 1] = [link]
    run = ends[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]


def single(i: int, j: int) -> Ranges:
    """One item of each side."""
    return (i, i + 1), (j, j + 1)


def apart(items: Iterable[Item], ranges_of: Callable[[Item], Ranges]) -> Iterator[Item]:
    """In order, each item that overlaps none of those chosen so far, on either side."""
    taken: list[set[int]] = [set(), set()]
    for item in items:
        places = [range(*own) for own in ranges_of(item)]
        if all(map(set.isdisjoint, taken, places)):
            for own, more in zip(taken, places, strict=True):
                own.update(more)
            yield item


def touch(one: Ranges, other: Ranges) -> bool:
    """Whether they overlap on either side."""
    return any(max(a, c) < min(b, d) for (a, b), (c, d) in zip(one, other, strict=True))


def hull(parts: Iterable[Ranges]) -> Ranges:
    first, second = (
        (min(start for start, _ in side), max(end for _, end in side))
        for side in zip(*parts, strict=True)
    )
    return first, second
