"""Gives a place in the order of reading to what is not drawn in that order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise

from ....text.ranges import runs_of
from .model import Box, Glyph, Inset, Line, hull

_USUAL_SIZE = 10.0
_MAX_CELL_LINES = 8
_MIN_PROSE_WORDS = 4
_MAX_LABEL_WORDS = 6


def put_in_line(glyphs: list[Glyph], inset: Inset) -> bool:
    """Puts it beside the nearest glyph on its line. False if it stands on no line."""
    box = inset.box
    if inset.inline:  # a field lies on the blank that was left for it
        glyphs[:] = [own for own in glyphs if own.text != "_" or not _lies_on(inset, own)]
    beside = [n for n, glyph in enumerate(glyphs) if _stands_beside(inset, glyph)]
    if not beside:
        return False
    # What is drawn over words belongs to those at its middle.
    at = box.left if box.width > 60 else box.centre[0]
    nearest = min(beside, key=lambda n: abs(glyphs[n].box.centre[0] - at))
    label, step = glyphs[nearest], 1 if glyphs[nearest].box.centre[0] < at else -1
    while 0 <= nearest + step < len(glyphs) and _touch(glyphs[nearest], glyphs[nearest + step]):
        nearest += step
    glyph = as_glyph(inset, label.size)
    glyph.baseline = label.baseline
    glyphs.insert(nearest + (step > 0), glyph)
    return True


def as_glyph(inset: Inset, size: float = _USUAL_SIZE) -> Glyph:
    box = inset.box
    baseline = box.top + min(box.height, size)
    return Glyph(
        inset.text, box, box.left, box.right, baseline, size, style=inset.style, inserted=True
    )


def _lies_on(inset: Inset, blank: Glyph) -> bool:
    return inset.box.gap_across(blank.box) < 0 and inset.box.gap_down(blank.box) < -blank.size / 3


def _touch(first: Glyph, second: Glyph) -> bool:
    """Whether they are letters of one word."""
    are_letters = first.text.isalnum() and second.text.isalnum()
    return are_letters and first.box.gap(second.box) < first.size / 10 and _are_level(first, second)


def _are_level(first: Glyph, second: Glyph) -> bool:
    return abs(first.baseline - second.baseline) < first.size / 2


def _stands_beside(inset: Inset, glyph: Glyph) -> bool:
    box = inset.box
    if glyph.angle or box.gap_down(glyph.box) > 0 or glyph.text.isspace():
        return False
    if inset.inline:
        overlap = -box.gap_down(glyph.box)
        is_first_line = glyph.box.top < box.top + 2 * glyph.size
        return is_first_line and overlap >= min(box.height, glyph.size) / 2
    # A picture within a sentence stands on the baseline, next to a word.
    on_baseline = abs(box.bottom - glyph.baseline) < glyph.size / 10
    return on_baseline and -1 < box.gap_across(glyph.box) < glyph.size * 0.6


def put_between(lines: list[Line], line: Line) -> None:
    """After the first line beside it, or else after the nearest line above it."""
    box = line.box
    if line.floating and not line.scan and (label := _caption(lines, box)):
        label.text += " " + line.text
        return
    column = [n for n, own in enumerate(lines) if own.box.gap_across(box) < 30]
    for among in (column, range(len(lines))):
        text = [n for n in among if not lines[n].floating]
        beside = [n for n in text if lines[n].box.gap_down(box) < -2]
        above = [n for n in text if lines[n].box.top < box.top]
        if beside:
            after = min(beside, key=lambda n: lines[n].box.top)
        elif above:
            after = max(above, key=lambda n: lines[n].box.top)
        else:
            continue
        # A short line, or one in another column, may stand between.
        while after + 1 < len(lines) and _precedes(lines[after], lines[after + 1], box):
            after += 1
        lines.insert(after + 1, line)
        return
    lines.insert(next((n for n, own in enumerate(lines) if not own.floating), len(lines)), line)


def _caption(lines: list[Line], box: Box) -> Line | None:
    """The one of some labels in a row that it stands over or under, as a signature does."""
    labels = [
        own
        for first, second in pairwise(lines)
        if _is_label(first) and _is_label(second) and first.box.gap_down(second.box) < 0
        for own, other in ((first, second), (second, first))
        if own.box.gap_across(box) < 0 < other.box.gap_across(box)
        and own.box.gap_down(box) < 2 * own.size
    ]
    return min(labels, key=lambda own: own.box.gap_down(box), default=None)


def _is_label(line: Line) -> bool:
    return bool(line.size) and line.text.count(" ") < _MAX_LABEL_WORDS


def _precedes(last: Line, following: Line, box: Box) -> bool:
    if following.floating:
        return following.box.top <= box.top + 2
    return following.box.top > last.box.top + 2 and following.box.bottom <= box.top + 2


def with_insertions_placed(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Words that were drawn later into a line: on a blank, in a gap, or over covered words."""
    runs: list[list[Glyph]] = []
    levels: dict[int, list[list[Glyph]]] = defaultdict(list)
    for run in runs_of(glyphs, _goes_forward):
        first, band = run[0], round(run[0].baseline / _USUAL_SIZE)
        near = (own for n in (band - 1, band, band + 1) for own in levels[n])
        if host := next((own for own in near if _lies_within(run, own)), None):
            _insert(run, host)
        else:
            runs.append(run)
            levels[band] += [run] * (first.angle == 0)
    return [glyph for run in runs for glyph in run]


def _goes_forward(run: list[Glyph], glyph: Glyph) -> bool:
    last = run[-1]
    return _are_level(last, glyph) and glyph.start > last.start - last.size / 2


def _lies_within(run: list[Glyph], host: list[Glyph]) -> bool:
    first = run[0]
    is_script = first.order == host[-1].order + 1 and first.size < 0.9 * host[0].size
    is_inside = host[0].start - 1 < first.start < host[-1].end - first.size / 2
    return not first.angle and is_inside and _are_level(host[0], first) and not is_script


def _insert(run: list[Glyph], host: list[Glyph]) -> None:
    shift = host[0].baseline - run[0].baseline
    for word in runs_of(run, lambda own, glyph: glyph.start - own[-1].end < glyph.size):
        start, end = word[0].start, word[-1].end
        for glyph in word:
            glyph.baseline += shift
        at = sum(own.box.centre[0] < end for own in host)
        before, after = host[:at], host[at:]
        if before and before[-1].text == "_":
            before = list(dropwhile(lambda own: own.text == "_", before[::-1]))[::-1]
            after = list(dropwhile(lambda own: own.text == "_", after))
            # The words take the blank's whole width, or its ends would look like a table's gaps.
            blank = host[len(before) : len(host) - len(after)]
            word[0].start, word[-1].end = blank[0].start + word[0].size / 5, max(end, blank[-1].end)
            word.insert(0, replace(word[0], text=" ", end=word[0].start))
        elif before and before[-1].box.centre[0] > start:
            word.insert(0, replace(word[0], text=" "))
        host[:] = before + word + after


def joined_around(lines: Sequence[Line], pictures: Sequence[Line]) -> list[Line]:
    """Text that flows past both sides of a picture is no table."""

    def is_parted(run: list[Line], line: Line) -> bool:
        left, right = run[-1].box, line.box
        is_level = abs(left.top - right.top) < 1 and not (line.cells or run[-1].cells)
        return is_level and any(
            left.right <= own.box.centre[0] <= right.left
            and min(own.box.gap_across(left), own.box.gap_across(right)) > -line.size
            and own.box.gap_down(right) < line.size
            and own.box.height > 2 * line.size
            and run[-1].size == line.size
            for own in pictures
        )

    return [
        replace(run[0], text=" ".join(own.text for own in run), box=hull(own.box for own in run))
        for run in runs_of(lines, is_parted)
    ]


def with_late_lines_placed(lines: Sequence[Line]) -> list[Line]:
    """The order of drawing follows columns, but a line may be drawn long after its neighbours.

    So are the values of a flattened form, and a paragraph that was added in an editor.
    """
    placed: list[Line] = []
    for flow in runs_of(lines, lambda run, line: line.box.top > run[-1].box.top - line.size / 2):
        is_column = any(_is_prose(*pair) for pair in pairwise(flow))
        earlier = list(placed)
        at = next((n for n, own in enumerate(placed) if _is_over(flow[0], own)), len(placed))
        last = None
        for line in flow:
            in_cell = last is not None and _is_under(last, line)
            label = None if is_column or in_cell or line.cells else _label_of(line, placed)
            if label is not None:
                place = label + (placed[label].box.left <= line.box.left)
                placed.insert(place, line)
                at, last = at + (place <= at), None
                continue
            if at < len(placed):
                passed = [own for own in earlier if _is_over(own, line)]
                at = max([at, *(placed.index(own) + 1 for own in passed)])
            placed.insert(at, line)
            at, last = at + 1, line
    return placed


def _is_over(line: Line, other: Line) -> bool:
    overlap = -line.box.gap_across(other.box)
    is_higher = line.box.centre[1] < other.box.top
    return is_higher and overlap > min(line.box.width, other.box.width) / 2


def _is_under(line: Line, following: Line) -> bool:
    is_next = 0 < following.box.top - line.box.top < 1.6 * line.size
    return is_next and line.box.gap_across(following.box) < 0


def _is_prose(line: Line, following: Line) -> bool:
    is_aligned = abs(following.box.left - line.box.left) < 3 * line.size
    is_long = line.text.count(" ") >= _MIN_PROSE_WORDS - 1 or line.box.width > 14 * line.size
    return _is_under(line, following) and is_aligned and is_long


def _label_of(line: Line, earlier: list[Line]) -> int | None:
    """The line that it stands beside, unless what came since is only the rest of a cell."""
    level = [
        n
        for n, own in enumerate(earlier)
        if not own.cells and -own.box.gap_down(line.box) > min(own.size, line.size) / 2
    ]
    if not level:
        return None
    before = [n for n in level if earlier[n].box.left <= line.box.left]
    label = max(before, key=lambda n: earlier[n].box.left) if before else level[0]
    since = earlier[label:]
    is_cell = (
        len(since) <= _MAX_CELL_LINES
        and all(own.box.right < line.box.left for own in since)
        and all(b.box.top - a.box.top < 1.6 * a.size for a, b in pairwise(since))
        and not since[0].plain.endswith(":")
    )
    return None if is_cell else label
