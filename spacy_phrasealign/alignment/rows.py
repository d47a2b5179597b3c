"""The items of an alignment: as users see them, with Spans, and as kept, with offsets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from spacy.tokens import Span

from ..text.analysed import Texts
from ..text.ranges import Group, Link, Ranges

Relation = Literal["identical", "paraphrase", "related"]
Op = Literal["keep", "replace", "insert", "delete"]
Kind = Literal[
    "number", "unit", "date", "name", "negation", "modality", "quantifier", "opposite", "swap",
    "broader", "narrower", "different", "added", "dropped",
]  # fmt: skip


@dataclass(frozen=True)
class PhrasePair:
    """Two phrases that correspond.

    score: from 0 to 1, higher is surer.
    compositional: False for a pair that post-processing added.
    relation: "identical" (same words, case aside), "paraphrase", or "related" (they
        correspond, but the content differs).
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
    """A place where the meaning changed, with the chance that it did. A side may have nothing."""

    source: Span | None
    target: Span | None
    kind: Kind
    score: float


@dataclass(frozen=True)
class Verdict:
    """What a check found.

    same_meaning: the chance that each text says what the other says. It is under 0.5 exactly
        when there is a change.
    supported: the chance that all that the target says follows from the source.
    """

    same_meaning: float
    supported: float
    changes: list[Change]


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
    """A place where the meaning differs. A range is empty on a side where there is nothing."""

    ranges: Ranges
    kind: Kind
    score: float


class Chances(NamedTuple):
    """The two numbers of a `Verdict`. Its changes are the alignment's differences."""

    same_meaning: float
    supported: float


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
