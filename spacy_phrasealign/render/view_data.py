"""What the page shows, as plain data for its scripts. Offsets count tokens.

In a document, trees and pairs are taken only of what changed: the rest was never parsed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any
from unicodedata import bidirectional

from ..alignment import Alignment
from ..alignment.rows import PairRow
from ..text.analysed import AnalysedText, Texts, same_language
from ..text.notation import MERGED_LEFT, MERGED_UP
from ..text.ranges import Range, apart
from .marks import (
    LOOKS,
    Mark,
    chances,
    headline,
    kind_shown,
    ranges_of,
    redline,
)
from .plain import spelt_out
from .review.page import list_data
from .rows import Group, rows_of
from .shapes import lines_of, shapes_of
from .tables import tables_of
from .translation import count_of, marks_to_review

# The most words that a phrase has at the levels above the edits. The last is for clauses.
_LEVEL_WORDS = (4, 9, 40)
# A text of up to so many words has trees for its unchanged sentences too.
_SHORT_WORDS = 100


def view_data(alignment: Alignment) -> dict[str, Any]:
    short = len(alignment.texts[0].folded) <= _SHORT_WORDS
    texts = alignment.whole.texts if short else alignment.texts
    marks, translated = marks_to_review(alignment), not same_language(texts)
    blocks = list(map(shapes_of, texts))
    lines = list(map(lines_of, texts, blocks))
    rows = rows_of(alignment, marks, lines)
    groups = list(dict.fromkeys(group for group, _ in rows))
    numbers: dict[Group | Mark, int] = {group: n for n, group in enumerate(groups)}
    numbers |= {mark: n for n, mark in enumerate(marks)}
    opened = dict.fromkeys(
        g for g in groups if short or ((g.changed or translated) and _is_parsed(g, texts, lines))
    )
    shown = [[lines[side][n] for group in opened for n in group.lines[side]] for side in (0, 1)]
    trees = [
        [node for line in own for node in text.nodes_in(line)]
        for text, own in zip(texts, shown, strict=True)
    ]
    tokens = {token for line in shown[0] for token in range(*line)}
    pairs = [pair for pair in alignment.index.pairs if pair.ranges[0][0] in tokens]
    return {
        "tokens": [
            {token.i: spelt_out(token.text_with_ws) for token in text.span(text.extent)}
            for text in texts
        ],
        "languages": [_language(text) for text in texts],
        "translated": translated,
        "tables": tables_of(blocks, lines, groups),
        "merged": {"left": MERGED_LEFT, "up": MERGED_UP},
        "blocks": blocks,
        "lines": lines,
        "groups": [vars(group) | {"parsed": group in opened} for group in groups],
        "rows": [(numbers[group], sides) for group, sides in rows],
        "marks": [vars(mark) | {"score": _score(alignment, mark)} for mark in marks],
        "redline": [(numbers[piece.mark], piece.left) for piece in redline(marks)],
        "count": count_of(alignment, marks),
        "verdict": _verdict(alignment),
        "entries": list_data(alignment, marks) if alignment.verdict or len(groups) > 1 else [],
        "pairs": list(map(_pair, pairs)),
        "levels": [list(_level(pairs, words)) for words in _LEVEL_WORDS],
        "links": [link for link in alignment.links if link[0] in tokens],
        "trees": trees,
        "arcs": [(old.i, new.i) for old, new in alignment.arcs if old.i in tokens],
        "parses": [_parse(alignment, side, own) for side, own in enumerate(shown)],
    }


def _is_parsed(group: Group, texts: Texts, lines: Sequence[Sequence[Range]]) -> bool:
    """What was only moved, renumbered or dropped may not be."""
    return all(
        text.unparsed.isdisjoint(text.words.segments_in([text.words.word_range(*own[number])]))
        for text, own, numbers in zip(texts, lines, group.lines, strict=True)
        for number in numbers
    )


def _pair(pair: PairRow) -> dict[str, Any]:
    return {
        "ranges": pair.ranges,
        "labels": pair.labels,
        "score": round(pair.score, 2),
        "look": LOOKS.get(pair.relation, "kept"),
    }


def _language(text: AnalysedText) -> dict[str, str]:
    """The direction is that of most of its letters, whatever name it starts with."""
    kinds = Counter(bidirectional(word[0]) for word in text.folded.values())
    rtl = kinds["R"] + kinds["AL"] > kinds["L"]
    return {"code": text.words.lexicon.code, "direction": "rtl" if rtl else "ltr"}


def _score(alignment: Alignment, mark: Mark) -> float | None:
    if not mark.paired or mark.look == "kept":
        return None
    links_at = alignment.index.links_at[0]
    scores = [link.score for token in range(*mark.on(0)) for link in links_at.get(token, ())]
    return round(fmean(scores), 2) if scores else None


def _verdict(alignment: Alignment) -> dict[str, Any] | None:
    if (verdict := alignment.verdict) is None:
        return None
    changes = [
        {"ranges": ranges_of(c.source, c.target), "kind": kind_shown(c), "score": round(c.score, 2)}
        for c in verdict.listed
    ]
    return {"headline": headline(verdict), "chances": chances(verdict), "changes": changes}


def _parse(alignment: Alignment, side: int, lines: Sequence[Range]) -> list[tuple[int, int, str]]:
    """(dependent, head, label) of the arcs that the joint aligner chose among."""
    text = alignment.texts[side]
    if alignment.optimal is None or not text.doc.has_annotation("DEP"):
        return []
    words = [text.doc[token] for line in lines for token in text.words_in(line)]
    return [(word.i, word.head.i, word.dep_) for word in words if word.head.i != word.i]


def _level(pairs: Sequence[PairRow], most_words: int) -> Iterator[int]:
    """The largest pairs within the size that overlap on neither side."""
    widths = [max(end - start for start, end in pair.ranges) for pair in pairs]
    fitting = [n for n, width in enumerate(widths) if width <= most_words]
    return apart(sorted(fitting, key=lambda n: -widths[n]), lambda n: pairs[n].ranges)
