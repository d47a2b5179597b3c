"""The piece that edits are built from."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..rows import Ranges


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


def hull(parts: Iterable[Ranges]) -> Ranges:
    first, second = (
        (min(start for start, _ in side), max(end for _, end in side))
        for side in zip(*parts, strict=True)
    )
    return first, second
