"""What decoding found, before anything is said of meaning."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from ..text.analysed import Texts, same_language
from ..text.markup import Mark
from ..text.ranges import Group, Link, Range, Ranges
from ..text.tables import TablePair

T = TypeVar("T")


@dataclass(eq=False)
class Draft:
    """`pairs` are `PairRow`s without a relation, and `links` have their scores.

    A doubt is the scorer's chance that the content differs. Not every scorer has any.
    `faint_links` fell short of the threshold. Only projection heeds them.
    `groups`: the sentences that correspond, and `tables` the cells of those that changed.
    `evidence`: for a check, the source's sentences that each of the target's draws on.
    `marks`: each text's placeholders and tags, and `mark_copies` those that both have.
    `reversed`: whether the target comes first in the canonical order.
    """

    texts: Texts
    reversed: bool
    pairs: list[tuple[Ranges, tuple[str, str], float, bool]] = field(default_factory=list)
    links: dict[Link, float] = field(default_factory=dict)
    arcs: list[Link] = field(default_factory=list)
    optimal: bool | None = None
    link_doubts: dict[Link, float] = field(default_factory=dict)
    faint_links: dict[Link, float] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)
    tables: list[TablePair] = field(default_factory=list)
    evidence: dict[int, list[int]] = field(default_factory=dict)
    marks: list[list[Mark]] = field(default_factory=lambda: [[], []])
    mark_copies: list[tuple[Mark, Mark]] = field(default_factory=list)

    def reorder(self, first: T, second: T) -> tuple[T, T]:
        """From source and target to the canonical order, or back."""
        return (second, first) if self.reversed else (first, second)

    def sentences_of(self, group: Group) -> list[list[Range]]:
        return [[self.texts[side].sentences[n] for n in group[side]] for side in (0, 1)]

    def group_at(self, side: int, character: int) -> int | None:
        """The number of the group that has this place of a text, once `groups` are set."""
        text = self.texts[side]
        token = text.tokens_at((character, character + 1))[0]
        return self._group_numbers[side].get(text.sentence_at(token))

    @cached_property
    def _group_numbers(self) -> list[dict[int, int]]:
        return [{s: n for n, own in enumerate(self.groups) for s in own[side]} for side in (0, 1)]

    def is_reworded(self, group: Group) -> bool:
        sides = zip(self.texts, self.sentences_of(group), strict=True)
        old, new = (
            [word for own in ranges for word in text.written(own)] for text, ranges in sides
        )
        return not same_language(self.texts) or (old != new and not self._is_rewrapped(group))

    def _is_rewrapped(self, group: Group) -> bool:
        if not any(text.words.wrapped for text in self.texts):
            return False
        old, new = (
            "".join(text.words.unspaced(*text.words.word_range(*own)) for own in ranges)
            for text, ranges in zip(self.texts, self.sentences_of(group), strict=True)
        )
        return old == new
