"""Which of the sentences that changed are worth scoring together."""

from collections.abc import Iterable

from ..text.analysed import AnalysedText, Texts, same_language
from ..text.ranges import Range, Ranges, runs_of
from .similar import Encoded, likely_couples
from .unchanged import Division

# In word pairs: two texts of a sentence or two are scored whole, and no larger block is made.
_MAX_UNGROUPED_CELLS = 70 * 70
_MAX_JOINED_CELLS = 110 * 110

Proposal = tuple[list[Range], list[Range]]


def propose(texts: Texts, division: Division) -> list[Proposal]:
    """The word ranges to score together. A range in two proposals is surer in the first."""
    proposals, rest = [([left], [right]) for left, right in division.couples], division.rest
    counts = sorted(map(len, rest))
    if not counts[0]:
        return proposals
    if counts[1] == 1 or (
        _cells(rest) <= _MAX_UNGROUPED_CELLS and (counts[0] == 1 or counts[1] == 2)
    ):
        found = [rest]
    else:
        old, new = (
            [_encoded(text, unit) for unit in own] for text, own in zip(texts, rest, strict=True)
        )
        likely = likely_couples(old, new, same_language(texts))
        found = _joined((rest[0][i], rest[1][j]) for i, j in likely)
    return proposals + [(_merged(left), _merged(right)) for left, right in found]


def _encoded(text: AnalysedText, unit: Range) -> Encoded:
    words, vectors = text.words.folded[slice(*unit)], text.vectors_of([unit])
    middle = vectors[:, vectors.shape[1] // 2 - 1].cpu().numpy()
    return Encoded(words, list(map(text.words.lexicon.is_content, words)), middle)


def _cells(proposal: Proposal) -> int:
    left, right = (sum(end - start for start, end in own) for own in proposal)
    return left * right


def _joined(couples: Iterable[Ranges]) -> list[Proposal]:
    """Couples that share a sentence are scored as one, so that their words compete."""
    proposals: dict[int, Proposal] = {}
    homes: tuple[dict[Range, int], ...] = {}, {}
    for number, couple in enumerate(couples):
        touched = {homes[side][couple[side]] for side in (0, 1) if couple[side] in homes[side]}
        left, right = (
            sorted({couple[side], *(unit for key in touched for unit in proposals[key][side])})
            for side in (0, 1)
        )
        if _cells((left, right)) > _MAX_JOINED_CELLS:
            touched, left, right = set(), [couple[0]], [couple[1]]
        key = min(touched, default=number)
        for other in touched - {key}:
            del proposals[other]
        proposals[key] = left, right
        for home, units in zip(homes, (left, right), strict=True):
            home.update({own: key for own in units if own not in home or home[own] in touched})
    return list(proposals.values())


def _merged(ranges: list[Range]) -> list[Range]:
    runs = runs_of(ranges, lambda run, own: own[0] == run[-1][1])
    return [(run[0][0], run[-1][1]) for run in runs]
