"""What decoding found, before anything is said of meaning."""

from dataclasses import dataclass, field

from .analysed import AnalysedText
from .rows import Link, Ranges


@dataclass(eq=False)
class Draft:
    """`pairs` are `PairRow`s without a relation, and `links` have their scores.

    A doubt is the scorer's chance that the content differs. Not every scorer has any.
    """

    texts: tuple[AnalysedText, AnalysedText]
    pairs: list[tuple[Ranges, tuple[str, str], float, bool]] = field(default_factory=list)
    links: dict[Link, float] = field(default_factory=dict)
    arcs: list[Link] = field(default_factory=list)
    optimal: bool | None = None
    pair_doubts: list[tuple[Ranges, float]] = field(default_factory=list)
    link_doubts: dict[Link, float] = field(default_factory=dict)
