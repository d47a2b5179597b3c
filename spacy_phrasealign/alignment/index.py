"""Pairs and links, indexed from either side. Side 0 is the source, and 1 the target."""

from collections.abc import Sequence

from .rows import LinkRow, PairRow, Range, Relation
from .text import AlignedText


class AlignmentIndex:
    def __init__(
        self,
        texts: tuple[AlignedText, AlignedText],
        pairs: Sequence[PairRow],
        links: Sequence[LinkRow],
    ):
        self.texts, self.pairs, self.links = texts, pairs, links
        # Of a unary chain, the innermost pair stays.
        self.pair_at = [{pair.ranges[side]: pair for pair in pairs} for side in (0, 1)]
        self.links_at: list[dict[int, list[LinkRow]]] = [{}, {}]
        for link in links:
            for side in (0, 1):
                self.links_at[side].setdefault(link.tokens[side], []).append(link)
        self._related_from: dict[int, list[tuple[Range, Range]]] = {}
        related = [pair.ranges for pair in pairs if pair.relation == "related"]
        related += [((i, i + 1), (j, j + 1)) for (i, j), _, differs in links if differs]
        for ranges in related:
            self._related_from.setdefault(ranges[0][0], []).append(ranges)

    def partners(self, side: int, token: int) -> list[int]:
        return [link.tokens[1 - side] for link in self.links_at[side].get(token, ())]

    def same_words(self, ranges: Sequence[Range]) -> bool:
        source, target = (
            [text.folded[token] for token in text.words_in(tokens)]
            for text, tokens in zip(self.texts, ranges, strict=True)
        )
        return source == target

    def relation(self, ranges: Sequence[Range]) -> Relation:
        """How any two token ranges relate. A related part makes the whole related."""
        if self.same_words(ranges):
            return "identical"
        for start in range(*ranges[0]):
            for source, target in self._related_from.get(start, ()):
                if source[1] <= ranges[0][1] and ranges[1][0] <= target[0] < ranges[1][1]:
                    return "related"
        pair = self.pair_at[0].get(ranges[0])
        if pair and pair.ranges[1] == ranges[1]:
            return pair.relation
        for side, text in enumerate(self.texts):
            start, end = ranges[1 - side]
            for token in filter(text.is_content, text.words_in(ranges[side])):
                if not any(start <= partner < end for partner in self.partners(side, token)):
                    return "related"
        return "paraphrase"
