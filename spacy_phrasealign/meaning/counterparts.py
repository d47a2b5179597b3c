"""The sentences that correspond, read as blocks and sections that do."""

from collections import Counter
from collections.abc import Mapping
from itertools import product

from ..alignment.draft import Draft
from ..text.outline import ROOT
from ..text.ranges import Group, Link, apart, in_order, single

_OPENING_WEIGHT = 1000  # a block is known by its first sentence, which may be its title
_MAX_DEPTH = 9


class Counterparts:
    """`partners` has, for each side, a block's one version in the other text.

    `blocks` has the block of each sentence, and `moved` those whose place in the order changed.
    """

    def __init__(self, draft: Draft):
        self.draft, self.outlines = draft, [text.outline for text in draft.texts]
        self.blocks = [[text.block_of(own[0]) for own in text.sentences] for text in draft.texts]
        self.partners: list[dict[int, int]] = [{ROOT: ROOT}, {ROOT: ROOT}]
        self._pair(self._shared_words())
        for _ in range(_MAX_DEPTH):
            if not self._pair(self._shared_children()):
                break
        firsts = [draft.reorder(old[0], new[0]) for old, new in draft.groups]
        self._steady = {draft.reorder(*link) for link in in_order(firsts)}
        moved = list(filter(self.has_moved, draft.groups))
        self.moved = [
            {self.blocks[side][own[side][0]] for own in moved if self.opens(side, own[side][0])}
            for side in (0, 1)
        ]

    def are_same(self, old: int, new: int) -> bool:
        return self.partners[0].get(old) == new

    def has_moved(self, group: Group) -> bool:
        return (group[0][0], group[1][0]) not in self._steady

    def opens(self, side: int, sentence: int) -> bool:
        return not sentence or self.blocks[side][sentence - 1] != self.blocks[side][sentence]

    def _shared_words(self) -> Counter[Link]:
        votes: Counter[Link] = Counter()
        old, new = (text.sentences for text in self.draft.texts)
        for i, j in (couple for group in self.draft.groups for couple in product(*group)):
            size = min(end - start for start, end in (old[i], new[j]))
            opening = self.opens(0, i) and self.opens(1, j)
            votes[self.blocks[0][i], self.blocks[1][j]] += size + _OPENING_WEIGHT * opening
        return votes

    def _shared_children(self) -> Counter[Link]:
        """A heading in wholly new words is known by what stands under it."""
        old, new = (outline.parents for outline in self.outlines)
        return Counter((old[a], new[b]) for a, b in self.partners[0].items() if a != ROOT)

    def _pair(self, votes: Mapping[Link, int]) -> bool:
        left, right = self.partners
        free = [(a, b) for a, b in votes if a not in left and b not in right]
        free.sort(key=lambda link: (-votes[link], self.draft.reorder(*link)))
        for a, b in apart(free, lambda link: single(*link)):
            left[a], right[b] = b, a
        return bool(free)
