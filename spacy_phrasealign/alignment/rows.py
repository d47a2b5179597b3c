"""The items of an alignment: as users see them, with Spans, and as kept, with offsets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from spacy.tokens import Span

from ..text.analysed import Texts
from ..text.ranges import Group, Link, Range, Ranges

Relation = Literal["identical", "paraphrase", "unsure", "related"]
Op = Literal["keep", "replace", "insert", "delete"]
Kind = Literal[
    "number", "unit", "date", "name", "negation", "modality", "quantifier", "opposite", "swap",
    "broader", "narrower", "different", "added", "dropped", "placement", "reference",
    "markup", "untranslated",
]  # fmt: skip

# The highest score of a doubt, and that of a difference which nothing could judge.
UNSURE = 0.49


@dataclass(frozen=True)
class PhrasePair:
    """Two phrases that correspond.

    score: from 0 to 1, higher is surer.
    compositional: False for a pair that post-processing added.
    relation: "identical" (same words, case aside), "paraphrase" (cleared as the same),
        "related" (they correspond, but the content differs), or "unsure" (it may differ).
    """

    source: Span
    target: Span
    score: float
    compositional: bool
    relation: Relation


@dataclass(frozen=True)
class Edit:
    """A step from source to target. An insert has no `source`, a delete no `target`."""

    op: Op
    source: Span | None
    target: Span | None
    relation: Relation | None = None
    moved: bool = False


@dataclass(frozen=True)
class Change:
    """A place where the meaning changed or may have, with that chance. A side may have nothing."""

    source: Span | None
    target: Span | None
    kind: Kind
    score: float


@dataclass(frozen=True)
class Claim:
    """A sentence of the target, and the chance that the source backs it.

    evidence: the source's sentences that back it, or else come closest.
    unsupported: the words that nothing backs. There are some exactly if `supported` is under 0.5.
    One that claims nothing, such as "Here is a summary:", has the chance 1 and no evidence.
    """

    span: Span
    supported: float
    evidence: list[Span]
    unsupported: list[Span]


@dataclass(frozen=True)
class Verdict:
    """What a check found.

    same_meaning: the chance that each text says what the other says. It is under 0.5 exactly
        when there is a change.
    doubts: the places that are neither sure changes nor cleared. Their scores are under 0.5.

    `supported` and `claims` take a model of their own, which runs when one of them is first read.
    """

    same_meaning: float
    changes: list[Change]
    doubts: list[Change]
    _read: Callable[[], tuple[float, list[Claim]]] = field(repr=False, compare=False)

    @cached_property
    def supported(self) -> float:
        """The chance that all that the target says follows from the source."""
        return self._read()[0]

    @cached_property
    def claims(self) -> list[Claim]:
        """One for each sentence of the target."""
        return self._read()[1]

    @property
    def listed(self) -> list[Change]:
        """The changes, then the doubts. Only if there are none was every edit cleared."""
        return self.changes + self.doubts


class PairRow(NamedTuple):
    """A phrase pair. Index 0 of `ranges` and `labels` is the source, and 1 the target."""

    ranges: Ranges
    labels: tuple[str, str]
    score: float
    compositional: bool
    relation: Relation


class LinkRow(NamedTuple):
    tokens: Link
    score: float
    related: bool


class Difference(NamedTuple):
    """A change or a doubt. A range is empty on a side where there is nothing."""

    ranges: Ranges
    kind: Kind
    score: float

    @property
    def is_change(self) -> bool:
        return self.score > 0.5


class ClaimRow(NamedTuple):
    tokens: Range
    supported: float
    evidence: tuple[Range, ...]
    unsupported: tuple[Range, ...]


class Chances(NamedTuple):
    """A `Verdict` without its changes and doubts, which are the alignment's differences."""

    same_meaning: float
    supported: float
    claims: Sequence[ClaimRow] = ()


class Parts(NamedTuple):
    """All that an alignment holds. `groups` is None for links that came without any."""

    texts: Texts
    pairs: Sequence[PairRow]
    links: Sequence[LinkRow]
    arcs: Sequence[Link] = ()
    optimal: bool | None = None
    differences: Sequence[Difference] | None = None
    chances: Chances | None = None
    faint_links: Mapping[Link, float] = {}
    groups: Sequence[Group] | None = None
