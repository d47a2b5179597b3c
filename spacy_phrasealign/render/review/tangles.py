"""Where words both moved and changed, their marks cannot be read. A plain comparison can."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from ...alignment import Alignment
from ...forms import plain_form
from ...text.analysed import AnalysedText, same_language
from ...text.ranges import Group, Range, Ranges, runs_of
from ..marks import Mark

_MIN_EDITS = 3
_MAX_REPLACED_TOKENS = 12
_MIN_KEPT_WORDS = 3  # fewer between two changes are alike only by chance


def untangled(alignment: Alignment, marks: Sequence[Mark]) -> list[Mark]:
    """The marks, with those of each tangled group of sentences made anew."""
    texts = alignment.texts
    if not same_language(texts):
        return list(marks)
    owners = [{n: group for group in alignment.groups for n in group[side]} for side in (0, 1)]
    inside: dict[Group, list[int]] = {}
    for number, mark in enumerate(marks):
        groups = {
            owners[side].get(sentence)
            for side, (text, own) in enumerate(zip(texts, mark.ranges, strict=True))
            if own
            for sentence in range(text.sentence_at(own[0]), text.sentence_at(own[1] - 1) + 1)
        }
        for group in filter(None, groups):
            inside.setdefault(group, []).append(number)
    found = [[mark] for mark in marks]
    for group, numbers in inside.items():
        if _is_tangled([marks[n] for n in numbers]) and (whole := _extent(alignment, group)):
            new = list(_compared(texts, whole))
            for number in numbers:
                found[number] = [part for own in found[number] for part in _cut(own, whole, new)]
    return [mark for own in found for mark in own]


def _is_tangled(marks: Sequence[Mark]) -> bool:
    edits = [mark for mark in marks if mark.look not in ("kept", "form")]
    sizes = (len(range(*own)) for mark in edits if mark.paired for own in mark.both)
    has_moved = any(mark.move for mark in marks) and len(edits) >= _MIN_EDITS
    return has_moved or max(sizes, default=0) > _MAX_REPLACED_TOKENS


def _extent(alignment: Alignment, group: Group) -> Ranges | None:
    """None if its sentences are scattered, or are a table's rows."""
    found = []
    for text, own in zip(alignment.texts, group, strict=True):
        start, end = text.sentences[own[0]][0], text.sentences[own[-1]][1]
        if own[-1] - own[0] >= len(own) or text.outline.blocks[text.block_of(start)].cells:
            return None
        found.append((start, end))
    return found[0], found[1]


def _cut(mark: Mark, whole: Ranges, new: list[Mark]) -> list[Mark]:
    """What lies outside the group stays. The mark that holds its start gives way to the new."""
    sides = [(own or (0, 0), at) for own, at in zip(mark.ranges, whole, strict=True)]
    if not any(max(a, c) < min(b, d) for (a, b), (c, d) in sides):
        return [mark]
    before = [_nonempty(a, min(b, c)) for (a, b), (c, _) in sides]
    after = [_nonempty(max(a, d), b) for (a, b), (_, d) in sides]
    is_first = whole[0][0] in range(*sides[0][0])
    return [*_rest(mark, *before), *new * is_first, *_rest(mark, *after)]


def _rest(mark: Mark, old: Range | None, new: Range | None) -> list[Mark]:
    if old and new:
        return [Mark(mark.look, (old, new), mark.move)]
    return [Mark("dropped" if old else "added", (old, new))] * bool(old or new)


def _nonempty(start: int, end: int) -> Range | None:
    return (start, end) if start < end else None


def _compared(texts: Sequence[AnalysedText], whole: Ranges) -> Iterator[Mark]:
    tokens = [text.words_in(own) for text, own in zip(texts, whole, strict=True)]
    old, new = (
        [plain_form(text.doc[t].text) for t in own] for text, own in zip(texts, tokens, strict=True)
    )
    steps = list(Indel.opcodes(old, new))

    def is_kept(number: int) -> bool:
        step, is_edge = steps[number], number in (0, len(steps) - 1)
        return step.tag == "equal" and (is_edge or step.src_end - step.src_start >= _MIN_KEPT_WORDS)

    for run in runs_of(range(len(steps)), lambda run, n: not (is_kept(run[-1]) or is_kept(n))):
        first, last = steps[run[0]], steps[run[-1]]
        words = (
            tokens[0][first.src_start : last.src_end],
            tokens[1][first.dest_start : last.dest_end],
        )
        left, right = ((own[0], own[-1] + 1) if own else None for own in words)
        if is_kept(run[0]):
            yield Mark("kept", (left, right))
        else:
            yield from [Mark("dropped", (left, None))] * bool(left)
            yield from [Mark("added", (None, right))] * bool(right)
