"""Collect what is found in a pair's blocks, in the tokens of its Docs."""

import numpy as np

from ..alignment.analysed import AnalysedText
from ..alignment.draft import Draft
from ..models.types import Block
from .blocks import Found, Part, Taken, canonical_order
from .copies import arcs_of_copies, links_of_copies, mend_broken_words
from .strays import drop_strays
from .unchanged import Division


class Assembly:
    """`texts` and `division` are in the canonical order; `draft` and `copies` in the user's."""

    def __init__(
        self,
        source: AnalysedText,
        target: AnalysedText,
        division: Division,
        solves: bool,
        arcs: bool,
    ):
        self._order = canonical_order(source, target)
        self.texts = [source, target][self._order]
        self.draft = Draft((source, target), self._order.step < 0, optimal=solves or None)
        self.division = division.mirrored() if self.draft.reversed else division
        self.copies, self._arcs = division.copies, arcs
        self._words = [np.zeros(len(text.words), bool) for text in self.texts]
        self._nodes: list[set[tuple[int, int]]] = [set(), set()]

    def taken(self, block: Block[Part]) -> Taken:
        source, target = block
        rows, columns = (
            np.array([node in own for node in part.nodes])
            for own, part in zip(self._nodes, block, strict=True)
        )
        return Taken(
            self._words[0][source.positions, None] | self._words[1][target.positions],
            rows[:, None] | columns,
        )

    def add(self, block: Block[Part], found: Found) -> None:
        sides = []
        for side, part in enumerate(block):
            nodes, tokens = found.nodes[:, side], part.tokens
            self._words[side][part.positions[found.links[:, side]]] = True
            self._nodes[side].update(map(part.nodes.__getitem__, nodes[nodes >= 0].tolist()))
            starts, ends = found.extents[:, 2 * side], found.extents[:, 2 * side + 1]
            ranges = zip(tokens[starts].tolist(), (tokens[ends - 1] + 1).tolist(), strict=True)
            labels = [part.tree.labels[node] if node >= 0 else "" for node in nodes.tolist()]
            lists = (
                tokens[own[:, side]].tolist() for own in (found.links, found.arcs, found.faint)
            )
            sides.append((ranges, labels, *lists))
        extents, names, linked, parsed, faint = (
            list(zip(*both, strict=True)) for both in zip(*sides[self._order], strict=True)
        )
        draft, flags = self.draft, found.compositional.tolist()
        draft.pairs += zip(extents, names, found.scores.tolist(), flags, strict=True)
        draft.links.update(zip(linked, found.link_scores.tolist(), strict=True))
        draft.faint_links.update(zip(faint, found.faint_scores.tolist(), strict=True))
        draft.arcs += parsed
        draft.optimal = draft.optimal and found.optimal
        if found.doubts is not None:
            draft.pair_doubts += zip(extents, found.doubts[0].tolist(), strict=True)
            draft.link_doubts.update(zip(linked, found.doubts[1].tolist(), strict=True))

    def finish(self) -> None:
        """Once all blocks are in."""
        draft = self.draft
        drop_strays(draft)
        mend_broken_words(draft)
        links = [link for copy in self.copies for link in links_of_copies(draft.texts, copy)]
        draft.links.update(dict.fromkeys(links, 1.0))
        if self._arcs:
            draft.arcs += arcs_of_copies(draft.texts, links)
