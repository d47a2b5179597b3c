"""Cut a pair of texts into the blocks that are scored, and remember where they came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
import torch

from ..alignment.rows import Range
from ..alignment.text import AlignedText
from ..lexicon import is_content_word
from ..models.types import Block, Side
from ..words import MAX_SEGMENT_WORDS
from .base import Prepared

# Up to this many word pairs, two texts of a sentence or two are compared whole.
_MAX_UNGROUPED_CELLS = 70 * 70
_BLOCKS_AT_ONCE = 128


@dataclass(frozen=True)
class Placement:
    """A side of a block, with the numbers that its words and nodes have in their Doc."""

    side: Side
    text: AlignedText
    words: np.ndarray
    nodes: np.ndarray

    @classmethod
    def of(cls, item: Prepared, ranges: Sequence[Range]) -> "Placement":
        analysis, folded = item.analysis, item.analysis.words.folded
        words = np.concatenate([np.arange(*part) for part in ranges])
        if len(words) == len(folded):
            return cls(analysis.side, item.text, words, np.arange(len(analysis.tree)))
        tree, nodes = analysis.tree.select(ranges)
        vectors = torch.cat([analysis.vectors[a:b] for a, b in ranges])
        return cls(Side(tuple(folded[i] for i in words), vectors, tree), item.text, words, nodes)

    @property
    def tokens(self) -> np.ndarray:
        return self.text.words.tokens[self.words]


@dataclass(frozen=True)
class PlacedBlock:
    sides: tuple[Placement, Placement]

    @classmethod
    def whole(cls, source: Prepared, target: Prepared) -> "PlacedBlock":
        left, right = (Placement.of(item, [item.text.word_range]) for item in (source, target))
        return cls((left, right))

    @property
    def block(self) -> Block:
        return Block(self.sides[0].side, self.sides[1].side)


def block_batches(
    pairs: Sequence[tuple[Prepared, Prepared]],
) -> Iterator[tuple[list[int], list[PlacedBlock]]]:
    """The pairs' blocks, a batch at a time, and the number of the pair that each is from."""
    blocks = (
        (number, PlacedBlock((Placement.of(source, left), Placement.of(target, right))))
        for number, (source, target) in enumerate(pairs)
        for left, right in group_ranges(source, target)
    )
    while batch := list(islice(blocks, _BLOCKS_AT_ONCE)):
        yield [number for number, _ in batch], [block for _, block in batch]


def in_canonical_order(source: Prepared, target: Prepared) -> bool:
    """Pairs are always worked in one direction, so that swapping mirrors even the ties."""

    def key(item: Prepared) -> tuple[int, tuple[str, ...], bytes]:
        words = item.text.words.folded[slice(*item.text.word_range)]
        return len(words), words, item.text.tree.parents.tobytes()

    return key(source) >= key(target)


def group_ranges(source: Prepared, target: Prepared) -> list[tuple[list[Range], list[Range]]]:
    """The word ranges to compare with each other. A range in two groups is surer in the first."""
    from ..decoding.grouping import Passage, group_sentences

    (a, b), (c, d) = source.text.word_range, target.text.word_range
    if a == b or c == d:
        return []
    units = _units(source), _units(target)
    counts = len(units[0]), len(units[1])
    short = (b - a) * (d - c) <= _MAX_UNGROUPED_CELLS
    if max(counts) == 1 or (short and (min(counts) == 1 or max(counts) == 2)):
        return _copies_then_the_rest(source, target, units)
    passages = [
        Passage(
            item.text.words.folded[start:end],
            np.array([is_content_word(word) for word in item.text.words.folded[start:end]]),
            item.analysis.vectors[start:end, len(item.analysis.vectors[0]) // 2 - 1].cpu().numpy(),
            np.array([*(unit[0] for unit in own), end]) - start,
        )
        for item, own, (start, end) in zip((source, target), units, ((a, b), (c, d)), strict=True)
    ]
    groups = group_sentences(*passages)
    if short:  # it can afford to look for what is left over in all of the other text
        every = [list(range(count)) for count in counts]
        left, right = ([n for n in every[s] if all(n not in g[s] for g in groups)] for s in (0, 1))
        groups += [group for group in ((left, every[1]), (every[0], right)) if all(group)]
    return [
        (_joined([units[0][i] for i in left]), _joined([units[1][j] for j in right]))
        for left, right in groups
    ]


def _copies_then_the_rest(
    source: Prepared, target: Prepared, units: tuple[list[Range], list[Range]]
) -> list[tuple[list[Range], list[Range]]]:
    """A group for each sentence that stayed word for word, and one for all the others."""
    left_words, right_words = source.text.words.folded, target.text.words.folded
    groups, left, right = [], [], list(units[1])
    for unit in units[0]:
        words = left_words[slice(*unit)]
        if copy := next((own for own in right if right_words[slice(*own)] == words), None):
            groups.append(([unit], [copy]))
            right.remove(copy)
        else:
            left.append(unit)
    return [*groups, (_joined(left), _joined(right))] if left and right else groups


def _units(item: Prepared) -> list[Range]:
    """The tree's roots, which are sentences. One too large to score is cut into segments."""
    tree, (start, end) = item.text.tree, item.text.word_range
    segments = np.array(item.text.words.segment_bounds)
    bounds = {start, end}
    for root in tree.roots:
        bounds.add(int(tree.starts[root]))
        if tree.widths[root] > 2 * MAX_SEGMENT_WORDS:
            bounds.update(segments[(tree.starts[root] < segments) & (segments < tree.ends[root])])
    return list(pairwise(sorted(int(bound) for bound in bounds if start <= bound <= end)))


def _joined(ranges: list[Range]) -> list[Range]:
    joined = ranges[:1]
    for start, end in ranges[1:]:
        if start == joined[-1][1]:
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    return joined
