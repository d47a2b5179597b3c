"""Group: which of the sentences that changed to compare with each other."""

import numpy as np

from ..alignment.analysed import AnalysedText
from ..alignment.rows import Range
from ..decoding.grouping import Passage, group_sentences
from .unchanged import Division

# Up to this many word pairs, two texts of a sentence or two are compared whole.
_MAX_UNGROUPED_CELLS = 70 * 70

Group = tuple[list[Range], list[Range]]


def group(source: AnalysedText, target: AnalysedText, division: Division) -> list[Group]:
    """The word ranges to compare with each other. A range in two groups is surer in the first."""
    couples = [([left], [right]) for left, right in division.couples]
    units = division.rest
    counts = len(units[0]), len(units[1])
    if not min(counts):
        return couples
    sizes = [sum(end - start for start, end in own) for own in units]
    short = sizes[0] * sizes[1] <= _MAX_UNGROUPED_CELLS
    if max(counts) == 1 or (short and (min(counts) == 1 or max(counts) == 2)):
        return [*couples, (_joined(units[0]), _joined(units[1]))]
    passages = _passage(source, units[0]), _passage(target, units[1])
    groups = group_sentences(*passages, division.beside)
    if short:  # it can afford to look for what is left over in all of the other text
        every = [list(range(count)) for count in counts]
        left, right = ([n for n in every[s] if all(n not in g[s] for g in groups)] for s in (0, 1))
        groups += [group for group in ((left, every[1]), (every[0], right)) if all(group)]
    return couples + [
        (_joined([units[0][i] for i in left]), _joined([units[1][j] for j in right]))
        for left, right in groups
    ]


def _passage(text: AnalysedText, units: list[Range]) -> Passage:
    words = tuple(word for unit in units for word in text.words.folded[slice(*unit)])
    vectors = text.vectors_of(_joined(units))
    return Passage(
        words,
        np.array(list(map(text.words.lexicon.is_content, words))),
        vectors[:, vectors.shape[1] // 2 - 1].cpu().numpy(),
        np.cumsum([0, *(end - start for start, end in units)]),
    )


def _joined(ranges: list[Range]) -> list[Range]:
    joined = ranges[:1]
    for start, end in ranges[1:]:
        if start == joined[-1][1]:
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    return joined
