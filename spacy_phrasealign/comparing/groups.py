"""Group: which sentences of two texts to compare with each other."""

from itertools import pairwise

import numpy as np

from ..alignment.analysed import AnalysedText
from ..alignment.rows import Range
from ..decoding.grouping import Passage, group_sentences
from ..words import MAX_SEGMENT_WORDS

# Up to this many word pairs, two texts of a sentence or two are compared whole.
_MAX_UNGROUPED_CELLS = 70 * 70

Group = tuple[list[Range], list[Range]]


def group(source: AnalysedText, target: AnalysedText) -> list[Group]:
    """The word ranges to compare with each other. A range in two groups is surer in the first."""
    (a, b), (c, d) = source.word_range, target.word_range
    if a == b or c == d:
        return []
    units = _units(source), _units(target)
    counts = len(units[0]), len(units[1])
    short = (b - a) * (d - c) <= _MAX_UNGROUPED_CELLS
    if max(counts) == 1 or (short and (min(counts) == 1 or max(counts) == 2)):
        return _copies_then_the_rest(source, target, units)
    groups = group_sentences(_passage(source, units[0]), _passage(target, units[1]))
    if short:  # it can afford to look for what is left over in all of the other text
        every = [list(range(count)) for count in counts]
        left, right = ([n for n in every[s] if all(n not in g[s] for g in groups)] for s in (0, 1))
        groups += [group for group in ((left, every[1]), (every[0], right)) if all(group)]
    return [
        (_joined([units[0][i] for i in left]), _joined([units[1][j] for j in right]))
        for left, right in groups
    ]


def _passage(text: AnalysedText, units: list[Range]) -> Passage:
    assert text.vectors is not None
    start, end = text.word_range
    return Passage(
        text.words.folded[start:end],
        np.array(list(map(text.is_content, text.folded))),
        text.vectors[start:end, text.vectors.shape[1] // 2 - 1].cpu().numpy(),
        np.array([*(unit[0] for unit in units), end]) - start,
    )


def _copies_then_the_rest(
    source: AnalysedText, target: AnalysedText, units: tuple[list[Range], list[Range]]
) -> list[Group]:
    """A group for each sentence that stayed word for word, and one for all the others."""
    left_words, right_words = source.words.folded, target.words.folded
    groups, left, right = [], [], list(units[1])
    for unit in units[0]:
        words = left_words[slice(*unit)]
        if copy := next((own for own in right if right_words[slice(*own)] == words), None):
            groups.append(([unit], [copy]))
            right.remove(copy)
        else:
            left.append(unit)
    return [*groups, (_joined(left), _joined(right))] if left and right else groups


def _units(text: AnalysedText) -> list[Range]:
    """The tree's roots, which are sentences. One too large to score is cut into segments."""
    tree, (start, end) = text.tree, text.word_range
    segments = np.array(text.words.segment_bounds)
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
