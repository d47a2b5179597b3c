"""What the HTML view shows, as plain data for view.js. Offsets count tokens."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from ..alignment import Alignment, Edit
from ..alignment.rows import PairRow, Range
from ..alignment.sentences import sentence_groups
from .plain import one_line

# The most words that a phrase has at the levels above the edits. The last is for clauses.
_LEVEL_WORDS = (4, 9, 40)


def view_data(alignment: Alignment) -> dict[str, Any]:
    pairs = alignment.index.pairs
    return {
        "tokens": [
            {token.i: one_line(token.text_with_ws) for token in text.span(text.extent)}
            for text in alignment.texts
        ],
        "rows": list(_rows(alignment)),
        "edits": [_edit(alignment, edit) for edit in alignment.edits()],
        "pairs": [
            {
                "ranges": p.ranges,
                "labels": p.labels,
                "score": round(p.score, 2),
                "relation": p.relation,
            }
            for p in pairs
        ],
        "levels": [list(_level(alignment, words)) for words in _LEVEL_WORDS],
        "links": alignment.links,
        "trees": [text.nodes for text in alignment.texts],
    }


def _edit(alignment: Alignment, edit: Edit) -> dict[str, Any]:
    ranges = [span and (span.start, span.end) for span in (edit.source, edit.target)]
    score = None
    if ranges[0] and ranges[1]:
        links = [link for t in range(*ranges[0]) for link in alignment.index.links_at[0].get(t, ())]
        scores = [link.score for link in links] or [
            pair.score
            for pair in alignment.index.pairs
            if ranges[0][0] <= pair.ranges[0][0] and pair.ranges[0][1] <= ranges[0][1]
        ]
        score = round(sum(scores) / len(scores), 2)
    return {
        "op": edit.op,
        "ranges": ranges,
        "relation": edit.relation,
        "moved": edit.moved,
        "score": score,
    }


def _level(alignment: Alignment, most_words: int) -> Iterator[int]:
    """The largest pairs within the size that overlap on neither side."""
    pairs = alignment.index.pairs
    taken: list[set[int]] = [set(), set()]

    def width(pair: PairRow) -> int:
        return max(end - start for start, end in pair.ranges)

    for number in sorted(range(len(pairs)), key=lambda n: -width(pairs[n])):
        tokens = [range(*extent) for extent in pairs[number].ranges]
        if width(pairs[number]) <= most_words and all(map(set.isdisjoint, taken, tokens)):
            for own, more in zip(taken, tokens, strict=True):
                own.update(more)
            yield number


def _rows(alignment: Alignment) -> Iterator[list[list[tuple[int, int, int]]]]:
    """Corresponding sentences side by side, in source order: (start, end, sentence number)."""
    sentences = [text.sentences for text in alignment.texts]
    groups = sentence_groups(alignment.index)
    if max(map(len, sentences)) <= 1:
        groups = [(sentences[0], sentences[1])]
    else:
        matched = [{s for group in groups for s in group[side]} for side in (0, 1)]
        groups = sorted(groups + [([s], []) for s in sentences[0] if s not in matched[0]])
        # An added sentence follows the row of the sentence before it in the target.
        added: dict[Range | None, list[Range]] = {None: []}
        last = None
        for sentence in sentences[1]:
            last = sentence if sentence in matched[1] else last
            added.setdefault(last, []).extend([sentence] * (sentence not in matched[1]))
        groups = [([], [s]) for s in added[None]] + [
            row
            for group in groups
            for row in (group, *(([], [s]) for t in group[1] for s in added[t]))
        ]
    for group in groups:
        yield [
            [(*sentence, bisect_left(sentences[side], sentence) + 1) for sentence in group[side]]
            for side in (0, 1)
        ]
