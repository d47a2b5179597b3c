"""Make readable units of what a check lists: "owner with a" is none."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from ..alignment.draft import Draft
from ..alignment.rows import Difference
from ..text.analysed import AnalysedText
from ..text.ranges import Range, hull, runs_of, single

_UNSPECIFIC = ("different", "added", "dropped")
_MAX_COMPLETION = 4  # words


def readable(draft: Draft, differences: Sequence[Difference]) -> list[Difference]:
    """Neighbours become one entry, and none stops in the middle of a phrase."""
    ordered = sorted(differences, key=lambda own: draft.reorder(*own.ranges))
    return [_entry(draft, run) for run in runs_of(ordered, partial(_goes_on, draft))]


def _entry(draft: Draft, run: list[Difference]) -> Difference:
    """Words that it takes in on one side bring their counterparts along."""
    found = hull(own.ranges for own in run)
    old, new = map(_completed, draft.texts, found)
    left, right = ({*range(*b)} - {*range(*a)} for a, b in zip(found, (old, new), strict=True))
    links = draft.links if left or right else ()
    more = [single(i, j) for i, j in links if i in left or j in right]
    is_mixed = len({own.kind for own in run}) > 1 or (more and run[0].kind in _UNSPECIFIC)
    kind = "different" if is_mixed else run[0].kind
    return Difference(hull([(old, new), *more]), kind, max(own.score for own in run))


def _goes_on(draft: Draft, run: list[Difference], new: Difference) -> bool:
    """If only words such as "of the" stand between. What is certain stays an entry by itself."""
    between = [
        text.folded[token] in text.words.lexicon.leads
        for text, one, other in zip(draft.texts, run[-1].ranges, new.ranges, strict=True)
        for token in text.words_in((min(one[1], other[1]), max(one[0], other[0])))
    ]
    are_vague = all(own.kind in _UNSPECIFIC and own.score < 1 for own in (run[-1], new))
    return are_vague and run[-1].is_change == new.is_change and all(between)


def _completed(text: AnalysedText, tokens: Range) -> Range:
    """Whole terms, and after content that ends in a word such as "with", what that leads to."""
    words, lexicon = text.words, text.words.lexicon
    start, end = words.word_range(*tokens)
    if start == end:
        return tokens
    first, last = words.word_range(*text.sentences[text.sentence_at(tokens[1] - 1)])
    own, following = words.folded[start:end], words.folded[end : min(last, end + _MAX_COMPLETION)]
    if own[-1] in lexicon.leads and any(map(lexicon.is_content, own)):
        leads = len(list(takewhile(lexicon.leads.__contains__, following)))
        content = len(list(takewhile(lexicon.is_content, following[leads:])))
        end += leads + content if content else 0
    bounds = words.term_bounds(min(first, start), last)
    start, end = max(n for n in bounds if n <= start), min(n for n in bounds if n >= end)
    return words.token_range(start, end)
