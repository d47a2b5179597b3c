"""What decoding found, before anything is said of meaning."""

from dataclasses import dataclass, field
from typing import TypeVar

from .analysed import AnalysedText
from .rows import Link, Ranges

T = TypeVar("T")


@dataclass(eq=False)
class Draft:
    """`pairs` are `PairRow`s without a relation, and `links` have their scores.

    A doubt is the scorer's chance that the content differs. Not every scorer has any.
    `faint_links` fell short of the threshold. Only projection heeds them.
    `reversed`: whether the target comes first in the canonical order.
    """

    texts: tuple[AnalysedText, AnalysedText]
    reversed: bool
    pairs: list[tuple[Ranges, tuple[str, str], float, bool]] = field(default_factory=list)
    links: dict[Link, float] = field(default_factory=dict)
    arcs: list[Link] = field(default_factory=list)
    optimal: bool | None = None
    pair_doubts: list[tuple[Ranges, float]] = field(default_factory=list)
    link_doubts: dict[Link, float] = field(default_factory=dict)
    faint_links: dict[Link, float] = field(default_factory=dict)

    def reorder(self, first: T, second: T) -> tuple[T, T]:
        """From source and target to the canonical order, or back."""
        return (second, first) if self.reversed else (first, second)
