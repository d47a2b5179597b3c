"""The one place that names a relation, from the places where `meaning` found a difference.

It lies with the data types because a stored alignment must answer for any span, with no model.
"""

from collections.abc import Sequence

from ..text.ranges import Range, Ranges, single
from ..text.tables import column_under
from .index import AlignmentIndex
from .rows import Difference, Relation


class Relations:
    """`differences` are all there are. Format 1 has none: its related pairs and links stand in."""

    def __init__(self, index: AlignmentIndex, differences: Sequence[Difference] | None):
        self.index, self.differences = index, differences
        self._at: list[dict[int, list[Difference]]] = [{}, {}]
        for difference in differences or ():
            is_alone = any(start == end for start, end in difference.ranges)
            for at, text, tokens in zip(self._at, index.texts, difference.ranges, strict=True):
                # A column that came or went is named by its header alone.
                for own in (is_alone and column_under(text, tokens)) or [tokens]:
                    for token in range(*own):
                        at.setdefault(token, []).append(difference)
        marked = [pair.ranges for pair in index.pairs if pair.relation == "related"]
        marked += [single(*link.tokens) for link in index.links if link.related]
        self._marked: dict[int, list[Ranges]] = {}
        for ranges in marked:
            self._marked.setdefault(ranges[0][0], []).append(ranges)

    def of(self, ranges: Sequence[Range]) -> Relation:
        """How two token ranges relate."""
        same = self.index.same_words(ranges)
        if self.differences is None:
            if not same and (self._holds_mark(ranges) or not self._content_is_linked(ranges)):
                return "related"
        elif found := self._differences_in(ranges, same):
            return "related" if any(own.is_change for own in found) else "unsure"
        return "identical" if same else "paraphrase"

    def _differences_in(self, ranges: Sequence[Range], same_words: bool) -> list[Difference]:
        """A part of a difference differs too, unless its words only stand in other roles."""
        touched = {
            difference
            for at, tokens in zip(self._at, ranges, strict=True)
            if at
            for token in range(*tokens)
            for difference in at.get(token, ())
        }
        return [
            difference
            for difference in touched
            if not (same_words or difference.kind == "swap")
            or all(
                (start == end and not same_words) or first <= start < end <= last
                for (start, end), (first, last) in zip(difference.ranges, ranges, strict=True)
            )
        ]

    def _holds_mark(self, ranges: Sequence[Range]) -> bool:
        (start, end), (first, last) = ranges
        return any(
            source[1] <= end and first <= target[0] < last
            for token in range(start, end)
            for source, target in self._marked.get(token, ())
        )

    def _content_is_linked(self, ranges: Sequence[Range]) -> bool:
        pair = self.index.pair_at[0].get(ranges[0])
        return bool(pair and pair.ranges[1] == ranges[1]) or all(
            any(partner in range(*ranges[1 - side]) for partner in self.index.partners(side, token))
            for side, text in enumerate(self.index.texts)
            for token in filter(text.is_content, text.words_in(ranges[side]))
        )
