"""The bars of a chart, among the lines and boxes that otherwise only frame or part text."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ....text.ranges import runs_of
from .model import WHITE, Bands, Box, Glyph, Point, Shape, alike, hull

_MIN_GAP, _MAX_GAP = 2.5, 60
_MIN_LENGTH = 8
_MAX_LABEL_LETTERS = 25


def bars(shapes: list[Shape], letters: Bands[Glyph]) -> Iterator[Shape]:
    seen = [own for own in shapes if own.is_coloured or not alike(own.stroke or WHITE, WHITE)]
    neighbours = Bands(seen)
    yield from _boxes([own for own in seen if not own.is_rule], letters)
    yield from _upright(seen, neighbours, letters)
    rules = [own for own in seen if own.is_rule]
    yield from _level(rules, neighbours, letters)
    yield from _steps(rules, neighbours, letters)


def _boxes(boxes: list[Shape], letters: Bands[Glyph]) -> Iterator[Shape]:
    """Boxes that start level, and whose lengths are not of their text."""
    charts = defaultdict(list)
    for shape in boxes:
        box = shape.box
        charts["upright", round(box.bottom), round(box.width)].append(shape)
        if 2 * sum(glyph.box.width for glyph in letters.inside(box)) < box.width:
            charts["level", round(box.left), round(box.height)].append(shape)
    for chart in charts.values():
        gaps = [a.box.gap(b.box) for a, b in pairwise(sorted(chart, key=lambda bar: bar.box))]
        in_a_row = all(b.order - a.order < _MAX_LABEL_LETTERS for a, b in pairwise(chart))
        # Boxes with text that touch are the cells of a table.
        are_empty = all(own.stroke and not letters.inside(own.box) for own in chart)
        least = -1 if are_empty else _MIN_GAP
        if _differ_in_length(chart) and in_a_row and all(least < gap < _MAX_GAP for gap in gaps):
            yield from chart


def _upright(
    shapes: list[Shape], neighbours: Bands[Shape], letters: Bands[Glyph]
) -> Iterator[Shape]:
    """A border meets another at its top, or else runs along text."""
    standing = defaultdict(list)
    for shape in shapes:
        box = shape.box
        is_long = box.height > max(2 * box.width, _MIN_LENGTH)
        if is_long and _is_free(shape, (box.centre[0], box.top), neighbours):
            standing[round(box.bottom)].append(shape)
    for row in standing.values():
        area = hull(own.box for own in row)
        is_alone = all(own.box.gap_across(area) > _MAX_GAP for own in letters.beside(area))
        if not letters.inside(area) and (is_alone or _differ_in_length(row)):
            yield from row


def _level(rules: list[Shape], neighbours: Bands[Shape], letters: Bands[Glyph]) -> Iterator[Shape]:
    """Lines that start under each other."""
    columns = defaultdict(list)
    for rule in sorted(rules, key=lambda own: own.box.top):
        if _may_be_bar(rule, neighbours, letters):
            columns[round(rule.box.left)].append(rule)

    def is_next(run: list[Shape], rule: Shape) -> bool:
        between = hull([run[-1].box, rule.box])
        return _MIN_GAP < run[-1].box.gap(rule.box) < _MAX_GAP and not letters.inside(between)

    for run in (run for column in columns.values() for run in runs_of(column, is_next)):
        are_labelled = all(_rises(own.box, letters) for own in run)
        if len(run) > 1 and (are_labelled or _differ_in_length(run)):
            yield from run


def _steps(rules: list[Shape], neighbours: Bands[Shape], letters: Bands[Glyph]) -> Iterator[Shape]:
    """Lines that differ both in their start and in their height, as in a timeline."""

    def is_next(run: list[Shape], rule: Shape) -> bool:
        last = run[-1].box
        is_staggered = min(abs(last.left - rule.box.left), abs(last.top - rule.box.top)) > _MIN_GAP
        is_near = last.gap(rule.box) < _MAX_GAP
        return is_staggered and is_near and not letters.inside(hull([last, rule.box]))

    for run in runs_of((own for own in rules if _may_be_bar(own, neighbours, letters)), is_next):
        yield from run if len(run) > 1 else ()


def _may_be_bar(rule: Shape, neighbours: Bands[Shape], letters: Bands[Glyph]) -> bool:
    """A level line with a free end. A blank to write on lies lower than a bar."""
    box = rule.box
    is_blank = any(rise < 0.12 for rise in _rises(box, letters))
    is_level = box.width > box.height
    return is_level and not is_blank and _is_free(rule, (box.right, box.centre[1]), neighbours)


def _rises(line: Box, letters: Bands[Glyph]) -> list[float]:
    """How high it lies above the baselines of the letters beside it, in their sizes."""
    return [(own.baseline - line.centre[1]) / own.size for own in letters.beside(line)]


def _is_free(shape: Shape, end: Point, neighbours: Bands[Shape]) -> bool:
    around = Box(end[0] - 2, end[1] - 2, end[0] + 2, end[1] + 2)
    near = (own for own in neighbours.beside(around) if own.is_rule and own is not shape)
    return all(own.box.gap(around) > 0 for own in near)


def _differ_in_length(shapes: list[Shape]) -> bool:
    return len({round(own.box.width + own.box.height) for own in shapes}) > 1
