"""What counts as a change between two languages, where every phrase is in other words."""

from collections.abc import Sequence
from dataclasses import replace

from ..alignment import Alignment
from ..text.analysed import same_language
from .marks import Mark, count_line, marks_of

_PUNCTUATION = frozenset(" .,;:،؛。、，；：")


def marks_to_review(alignment: Alignment) -> list[Mark]:
    """The marks. A translation's own words, word order and punctuation are no changes."""
    marks = marks_of(alignment)
    if same_language(alignment.texts):
        return marks
    # Without a check, "unsure" is all that is said of any phrase. `count_of` says so once.
    translated = ("reworded", "form") if alignment.verdict else ("reworded", "form", "unsure")
    moves = _moves_of_sentences(alignment, marks)
    return [
        replace(
            mark,
            look="kept" if mark.look in translated else mark.look,
            move=moves.get(mark.move, 0),
        )
        for mark in marks
        if mark.paired or not _is_punctuation(alignment, mark)
    ]


def count_of(alignment: Alignment, marks: Sequence[Mark]) -> str:
    """The count of `marks_to_review`. It never passes a translation that nothing has judged."""
    if same_language(alignment.texts) or alignment.verdict:
        return count_line(marks)
    found = count_line(marks) if any(mark.look != "kept" or mark.move for mark in marks) else ""
    return f"{found} Whether the translation means the same was not checked.".lstrip()


def _is_punctuation(alignment: Alignment, mark: Mark) -> bool:
    side = int(mark.look == "added")
    return _PUNCTUATION.issuperset(alignment.texts[side].span(mark.on(side)).text)


def _moves_of_sentences(alignment: Alignment, marks: Sequence[Mark]) -> dict[int, int]:
    """New numbers for the moves out of sentences of which nothing stayed."""
    sentence_at = alignment.texts[0].sentence_at
    paired = [
        (mark.move, {sentence_at(mark.on(0)[0]), sentence_at(mark.on(0)[1] - 1)})
        for mark in marks
        if mark.paired
    ]
    stayed = {sentence for move, sentences in paired if not move for sentence in sentences}
    moves = sorted({move for move, sentences in paired if move and sentences - stayed})
    return {move: number for number, move in enumerate(moves, 1)}
