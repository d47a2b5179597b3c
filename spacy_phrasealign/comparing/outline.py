"""A text as a plain diff sees it: blocks, each of one or more sentences."""

from bisect import bisect_left
from functools import cache
from itertools import pairwise

import numpy as np

from ..alignment.analysed import AnalysedText
from ..alignment.rows import Range
from ..words import MAX_SEGMENT_WORDS, without_hyphens


class Outline:
    """All in word positions. `units` are the sentences, and `blocks` paragraphs and lines."""

    def __init__(self, text: AnalysedText):
        self.words, self._bounds = text.words, _unit_bounds(text)
        self.units = list(pairwise(self._bounds))
        edges = {*text.word_range, *text.words.block_starts}
        self.blocks = list(pairwise(bound for bound in self._bounds if bound in edges))
        self._markers = dict(text.words.markers)
        self.key = cache(self._key)

    def units_in(self, ranges: list[Range]) -> list[Range]:
        places = ([bisect_left(self._bounds, edge) for edge in own] for own in ranges)
        return [unit for first, last in places for unit in self.units[first:last]]

    def unnumbered(self, own: Range) -> Range:
        """Without the number of a list item."""
        start, end = own
        return (after if (after := self._markers.get(start, start)) < end else start), end

    def has_content(self, own: Range) -> bool:
        words = self.words.folded[slice(*own)]
        return any(self.words.lexicon.is_content(w) and any(map(str.isalnum, w)) for w in words)

    def _key(self, own: Range) -> str:
        """Equal for all ranges that are the same, and for a few that are not."""
        return without_hyphens(self.words.spelling(*own))


def _unit_bounds(text: AnalysedText) -> list[int]:
    """Of the tree's roots, which are sentences. One too large to score is cut into segments."""
    start, end = text.word_range
    segments = np.array(text.words.segment_bounds)
    bounds = {start, end}
    if not text.has_tree:  # the parser will give each segment a root
        bounds.update(segments)
    for root in text.tree.roots if text.has_tree else ():
        first, last = text.tree.starts[root], text.tree.ends[root]
        bounds.add(first)
        if last - first > 2 * MAX_SEGMENT_WORDS:
            bounds.update(segments[(first < segments) & (segments < last)])
    return sorted(int(bound) for bound in bounds if start <= bound <= end)
