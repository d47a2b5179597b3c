"""The one place that names a relation, from the places where `meaning` found a difference.

It lies with the data types because a stored alignment must answer for any span, with no model.
"""

from collections.abc import Iterable, Sequence

from ..text.ranges import Range, Ranges
from .index import AlignmentIndex
from .rows import Difference, Relation


class Relations:
    """`differences` are all there are. Without them, the related pairs and links stand in."""

    def __init__(
        self,
        index: AlignmentIndex,
        differences: Sequence[Difference] | None = None,
        doubted: Iterable[Ranges] = (),
    ):
        self.index, self.differences = index, differences
        self._at: list[dict[int, list[Difference]]] = [{}, {}]
        for difference in differences or ():
            for at, tokens in zip(self._at, difference.ranges, strict=True):
                for token in range(*tokens):
                    at.setdefault(token, []).append(difference)
        marked = [*doubted, *(pair.ranges for pair in index.pairs if pair.relation == "related")]
        marked += [((i, i + 1), (j, j + 1)) for (i, j), _, differs in index.links if differs]
        self._marked: dict[int, list[Ranges]] = {}
        for ranges in marked:
            self._marked.setdefault(ranges[0][0], []).append(ranges)

    def of(self, ranges: Sequence[Range], paired: bool = False) -> Relation:
        """How two token ranges relate. `paired`: a scorer has judged them as a pair."""
        same = self.index.same_words(ranges)
        if self.differences is not None:
            differs = self._has_difference(ranges, same)
        else:
            differs = not same and (
                self._holds_mark(ranges, paired) or not (paired or self._content_is_linked(ranges))
            )
        return "related" if differs else "identical" if same else "paraphrase"

    def _has_difference(self, ranges: Sequence[Range], same_words: bool) -> bool:
        """A part of a difference differs too, unless its words only stand in other roles."""
        return any(
            all(
                (start == end and not same_words) or first <= start < end <= last
                for (start, end), (first, last) in zip(difference.ranges, ranges, strict=True)
            )
            or not (same_words or difference.kind == "swap")
            for at, tokens in zip(self._at, ranges, strict=True)
            if at
            for token in range(*tokens)
            for difference in at.get(token, ())
        )

    def _holds_mark(self, ranges: Sequence[Range], whole: bool) -> bool:
        (start, end), (first, last) = ranges
        return any(
            source[1] <= end
            and first <= target[0]
            and (target[1] <= last or not whole)
            and target[0] < last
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
