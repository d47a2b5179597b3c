"""The items of an alignment: as users see them, with Spans, and as kept, with offsets."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from spacy.tokens import Span

Relation = Literal["identical", "paraphrase", "related"]
Op = Literal["keep", "replace", "insert", "delete"]
Range = tuple[int, int]
Ranges = tuple[Range, Range]  # in the source, and in the target
Link = tuple[int, int]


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
