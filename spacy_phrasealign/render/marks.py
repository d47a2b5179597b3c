"""What a reader is shown of the edits and the verdict, in the terminal and on the page."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from spacy.tokens import Span

from ..alignment import Alignment, Edit
from ..alignment.rows import Change, Verdict
from ..text.analysed import AnalysedText
from ..text.ranges import Range, Ranges, hull, runs_of
from .form import split_by_form

Look = Literal["kept", "changed", "unsure", "reworded", "form", "added", "dropped"]

LOOKS: dict[str, Look] = {"related": "changed", "unsure": "unsure", "paraphrase": "reworded"}
_COUNTED = "changed", "unsure", "reworded", "added", "dropped", "moved", "form"


@dataclass(frozen=True)
class Mark:
    """`ranges` count tokens. `move` numbers, from 1, the move that this lies in.

    "form": the same words in another case, script, spacing or typography.
    """

    look: Look
    ranges: tuple[Range | None, Range | None]
    move: int = 0

    @property
    def paired(self) -> bool:
        return all(self.ranges)

    @property
    def both(self) -> Ranges:
        return self.on(0), self.on(1)

    def on(self, side: int) -> Range:
        tokens = self.ranges[side]
        assert tokens is not None
        return tokens


class Piece(NamedTuple):
    """A step of the redline. With `left`, it is the place that the mark's move left."""

    mark: Mark
    left: bool = False

    @property
    def side(self) -> int:
        return int(not self.left and self.mark.look != "dropped")


def ranges_of(source: Span | None, target: Span | None) -> tuple[Range | None, Range | None]:
    old, new = (None if span is None else (span.start, span.end) for span in (source, target))
    return old, new


def marks_of(alignment: Alignment) -> list[Mark]:
    """In source order. Every word is in exactly one, but for a changed rule in a table."""
    marks: list[Mark] = []
    for edit in alignment.edits():
        mark = Mark(_look(edit), ranges_of(edit.source, edit.target), int(edit.moved))
        if mark.look == "form" and any(map(_is_wrapped, alignment.texts, mark.both)):
            mark = replace(mark, look="kept")  # `split_by_form` finds what else differs
        last = marks[-1] if marks else None
        if last and last.look == mark.look == "kept" and _adjoin(alignment.texts, last, mark):
            marks[-1] = replace(last, ranges=hull([last.both, mark.both]))
        else:
            marks.append(mark)
    marks = list(_with_placements(alignment, marks))
    rules = {sum(own.kind == "rule" for own in text.words.blocks) for text in alignment.texts}
    if len(rules) == 1:  # or else a table was cut in two, say
        marks = [mark for mark in marks if not _is_table_rule(alignment.texts, mark)]
    parts: list[Mark] = []
    for mark in _with_moves_numbered(marks):
        if mark.look == "kept":
            split = split_by_form(alignment.texts, mark.both)
            parts += (Mark("form" if differs else "kept", own, mark.move) for own, differs in split)
        else:
            parts.append(mark)
    return parts


def moves_of(marks: Sequence[Mark]) -> dict[int, list[Mark]]:
    """The marks that each move carried from one place to the other."""
    moves: dict[int, list[Mark]] = {}
    for mark in marks:
        if mark.move and mark.paired:
            moves.setdefault(mark.move, []).append(mark)
    return moves


def tally(marks: Sequence[Mark]) -> Counter[str]:
    counts: Counter[str] = Counter(mark.look for mark in marks if mark.look != "kept")
    return counts + Counter(moved=len(moves_of(marks)))


def count_line(marks: Sequence[Mark]) -> str:
    counts = tally(marks)
    parts = ", ".join(f"{counts[look]:,} {look}" for look in _COUNTED if counts[look])
    parts = parts.replace("form", "in form")
    return f"{counted(counts.total(), 'change')}: {parts}." if counts else "No changes."


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def redline(marks: Sequence[Mark]) -> list[Piece]:
    """The new text in order, and what is gone after whatever it used to follow."""
    after: dict[Mark | None, list[Piece]] = {}
    steady = previous = None
    for mark in marks:
        if mark.look == "dropped":
            after.setdefault(previous if mark.move else steady, []).append(Piece(mark))
        elif mark.paired:
            if mark.move and not (previous and previous.move == mark.move):
                after.setdefault(steady, []).append(Piece(mark, left=True))
            steady, previous = steady if mark.move else mark, mark
    present = sorted((mark for mark in marks if mark.ranges[1]), key=lambda mark: mark.on(1))
    return after.get(None, []) + [p for m in present for p in (Piece(m), *after.get(m, ()))]


def _look(edit: Edit) -> Look:
    if edit.op == "insert":
        return "added"
    if edit.op == "delete":
        return "dropped"
    return LOOKS.get(str(edit.relation), "kept" if edit.op == "keep" else "form")


def _is_wrapped(text: AnalysedText, tokens: Range) -> bool:
    """A line break in Chinese or Japanese may have cut a token in two."""
    return not text.words.wrapped.isdisjoint(range(*text.words.word_range(*tokens)))


def _with_placements(alignment: Alignment, marks: list[Mark]) -> Iterator[Mark]:
    """Words that kept their order have moved too, if they now stand under something else."""
    places = [
        own.ranges for own in alignment.relations.differences or () if own.kind == "placement"
    ]
    for mark in marks:
        for place in places if mark.look == "kept" and not mark.move else ():
            if all(mark.ranges) and hull([mark.both, place]) == mark.both:
                edges = [(a, b, c, d) for (a, d), (b, c) in zip(mark.both, place, strict=True)]
                before, after = (
                    _trimmed(alignment.texts, [own[n : n + 2] for own in edges]) for n in (0, 2)
                )
                yield from [Mark("kept", before)] * all(before)
                yield Mark("kept", place, move=1)
                mark = Mark("kept", after)
        yield from [mark] * any(mark.ranges)


def _trimmed(
    texts: Sequence[AnalysedText], ranges: Sequence[Sequence[int]]
) -> tuple[Range | None, Range | None]:
    words = [text.words_in((start, end)) for text, (start, end) in zip(texts, ranges, strict=True)]
    old, new = ((own[0], own[-1] + 1) if all(words) else None for own in words)
    return old, new


def _is_table_rule(texts: Sequence[AnalysedText], mark: Mark) -> bool:
    """It changes with the padding and with the number of columns, and says nothing itself."""
    return mark.look != "kept" and all(
        "|" in text.span(tokens).text
        and {text.outline.blocks[text.block_of(t)].kind for t in (tokens[0], tokens[1] - 1)}
        == {"rule"}
        for text, tokens in zip(texts, mark.ranges, strict=True)
        if tokens
    )


def _adjoin(texts: Sequence[AnalysedText], first: Mark, second: Mark) -> bool:
    gaps = [(first.on(side)[1], second.on(side)[0]) for side in (0, 1)]
    return first.move == second.move and all(
        start <= end and not text.words_in((start, end))
        for text, (start, end) in zip(texts, gaps, strict=True)
    )


def _with_moves_numbered(marks: list[Mark]) -> Iterator[Mark]:
    """Moved marks that are neighbours in both texts are one move, with all that lies between."""
    paired = [mark for mark in marks if mark.paired]
    rank = {mark: n for n, mark in enumerate(sorted(paired, key=lambda mark: mark.on(1)))}
    runs = runs_of(paired, lambda run, m: m.move == run[-1].move and rank[m] == rank[run[-1]] + 1)
    moves = [hull(mark.both for mark in run) for run in runs if run[0].move]
    hulls = [sorted((own[side], n) for n, own in enumerate(moves, 1)) for side in (0, 1)]
    for mark in marks:
        side = int(mark.look == "added")
        start = mark.on(side)[0]
        at = bisect_right(hulls[side], start, key=lambda own: own[0][0]) - 1
        yield replace(
            mark, move=hulls[side][at][1] if at >= 0 and start < hulls[side][at][0][1] else 0
        )


def headline(verdict: Verdict) -> str:
    changed, unsure = (counted(len(own), "place") for own in (verdict.changes, verdict.doubts))
    if verdict.changes:
        further = f", and may have in {len(verdict.doubts):,} more" * bool(verdict.doubts)
        return f"The meaning changed in {changed}{further}."
    if verdict.doubts:
        return f"The meaning may have changed in {unsure}."
    return "No change of meaning was found."


def kind_shown(change: Change) -> str:
    return change.kind if change.score > 0.5 else f"{change.kind}?"


def chances(verdict: Verdict) -> str:
    return f"same meaning {verdict.same_meaning:.2f}"
