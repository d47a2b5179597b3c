"""Collect what is found in a pair's blocks, in the tokens of its Docs."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..alignment.draft import Draft
from ..networks.scoring.types import Block
from ..sentences.correspondence import correspond, sentences_of
from ..sentences.evidence import evidence_for
from ..sentences.unchanged import Division
from ..text.analysed import Texts
from ..text.ranges import Link, Ranges
from .blocks import Found, Part, Taken
from .copies import arcs_of_copies, links_of_copies, mend_broken_words
from .markup import link_markup


class Assembly:
    """`texts` and `division` are in the canonical order, and `draft` is in the user's."""

    def __init__(self, texts: Texts, order: slice, division: Division, solves: bool):
        self.texts, self._order, self.division = texts, order, division
        self.draft = Draft(texts[order], order.step < 0, optimal=solves or None)
        self.draft.tables = [t.mirrored() if self.draft.reversed else t for t in division.tables]
        self.copies = [self.draft.reorder(*copy) for copy in division.copies]
        self._words = [np.zeros(len(text.words), bool) for text in texts]
        self._nodes: list[set[tuple[int, int]]] = [set(), set()]

    def taken(self, block: Block[Part]) -> Taken:
        source, target = block
        rows, columns = (
            np.array([node in own for node in part.nodes])
            for own, part in zip(self._nodes, block, strict=True)
        )
        words = self._words[0][source.positions, None] | self._words[1][target.positions]
        return Taken(words, rows[:, None] | columns)

    def add(self, block: Block[Part], found: Found) -> None:
        sides = []
        for side, part in enumerate(block):
            nodes, tokens = found.nodes[:, side], part.tokens
            self._words[side][part.positions[found.links[:, side]]] = True
            self._nodes[side].update(map(part.nodes.__getitem__, nodes[nodes >= 0].tolist()))
            starts, ends = found.extents[:, 2 * side], found.extents[:, 2 * side + 1]
            ranges = zip(tokens[starts].tolist(), (tokens[ends - 1] + 1).tolist(), strict=True)
            labels = [part.tree.labels[node] if node >= 0 else "" for node in nodes.tolist()]
            joins = found.links, found.arcs, found.faint
            sides.append((ranges, labels, *(tokens[own[:, side]].tolist() for own in joins)))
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
            draft.link_doubts.update(zip(linked, found.doubts.tolist(), strict=True))

    def links(self) -> tuple[dict[Link, float], list[Link]]:
        """In the canonical order: the scorer's so far, and those of the copies."""
        found = {self.draft.reorder(*link): score for link, score in self.draft.links.items()}
        return found, [own for c in self.division.copies for own in links_of_copies(self.texts, c)]

    def finish(self, arcs: bool, with_evidence: bool) -> None:
        """Once all blocks are in."""
        self._nodes.clear()
        draft, (found, copied) = self.draft, self.links()
        groups, joined = correspond(self.texts, found, [*copied, *self._between_rows()])
        draft.groups = [draft.reorder(*group) for group in groups]
        copied = [draft.reorder(*link) for link in copied]
        if with_evidence:
            draft.evidence = evidence_for(draft.texts, [*draft.links, *copied])
        if any(len(text.sentences) > 1 for text in self.texts):
            _keep_only(draft, {draft.reorder(*couple) for couple in joined})
        mend_broken_words(draft)
        draft.links.update(dict.fromkeys(copied, 1.0))
        if arcs:
            draft.arcs += arcs_of_copies(draft.texts, copied)
        link_markup(draft)

    def _between_rows(self) -> Iterator[Link]:
        """Rows that correspond need not share a word, and a parser may have cut them up."""
        for rows in (pair for table in self.division.tables for pair in table.row_pairs()):
            old, new = (
                t.words.tokens[slice(*row.words)].tolist()
                for t, row in zip(self.texts, rows, strict=True)
            )
            yield from ((i, new[0]) for i in old)
            yield from ((old[0], j) for j in new)


def _keep_only(draft: Draft, joined: set[Link]) -> None:
    """What was found between any other two sentences goes."""

    def stays(link: Link) -> bool:
        return sentences_of(draft.texts, link) in joined

    def pair_stays(ranges: Ranges) -> bool:
        left, right = (
            range(text.sentence_at(start), text.sentence_at(end - 1) + 1)
            for text, (start, end) in zip(draft.texts, ranges, strict=True)
        )
        return not joined.isdisjoint(product(left, right))

    draft.links = {link: score for link, score in draft.links.items() if stays(link)}
    draft.link_doubts = {link: doubt for link, doubt in draft.link_doubts.items() if stays(link)}
    draft.faint_links = {link: score for link, score in draft.faint_links.items() if stays(link)}
    draft.arcs = list(filter(stays, draft.arcs))
    draft.pairs = [pair for pair in draft.pairs if pair_stays(pair[0])]
