"""Pairs and links, indexed from either side. Side 0 is the source, and 1 the target."""

from collections.abc import Sequence

from .analysed import AnalysedText
from .rows import LinkRow, PairRow, Range


class AlignmentIndex:
    def __init__(
        self,
        texts: tuple[AnalysedText, AnalysedText],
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

    def partners(self, side: int, token: int) -> list[int]:
        return [link.tokens[1 - side] for link in self.links_at[side].get(token, ())]

    def same_words(self, ranges: Sequence[Range]) -> bool:
        source, target = (
            [text.folded[token] for token in text.words_in(tokens)]
            for text, tokens in zip(self.texts, ranges, strict=True)
        )
        return source == target
