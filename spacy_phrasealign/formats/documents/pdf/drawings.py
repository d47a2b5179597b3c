"""Tells drawings and pictures from rules, borders and shading, and fingerprints them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ....text.notation import unread
from ....text.ranges import runs_of
from .charts import bars
from .model import WHITE, Bands, Box, Glyph, Inset, Point, Shape, alike, hull

_MAX_SYMBOL_SIZE = 20
_MAX_BULLET_SIZE = 7
_SAME_SYMBOL, _SAME_PATTERN, _SAME_FIGURE = 1.5, 5, 30  # the widest gaps within them
_TOLERANCE = 0.25
_MAX_MERGED_GROUPS = 200
_MAX_LABEL_LETTERS = 200


class Drawings:
    """Gives one fingerprint to all copies of a drawing, in every version.

    A program rounds the coordinates that it writes, so a drawing that moves changes a little.
    """

    def __init__(self) -> None:
        self._known: dict[bytes, list[list[Point]]] = defaultdict(list)

    def content(self, shapes: Sequence[Shape]) -> bytes:
        left, top, *_ = hull(shape.box for shape in shapes)
        points = [
            (x - left, y - top)
            for shape in shapes
            for x, y in shape.points or (shape.box[:2], shape.box[2:])
        ]
        looks = repr([_look(shape) for shape in shapes]).encode()
        twins = (known for known in self._known[looks] if _are_close(known, points))
        first = next(twins, points)
        if first is points:
            self._known[looks].append(points)
        return looks + repr([round(10 * value + 0.01) for own in first for value in own]).encode()


def _look(shape: Shape) -> tuple:
    colours = [[round(20 * value) for value in own or ()] for own in (shape.fill, shape.stroke)]
    return shape.steps, len(shape.points), colours, shape.content


def _are_close(first: list[Point], second: list[Point]) -> bool:
    pairs = zip(first, second, strict=True)
    return all(abs(a - c) < _TOLERANCE and abs(b - d) < _TOLERANCE for (a, b), (c, d) in pairs)


def pictures(shapes: Sequence[Shape]) -> Iterator[Inset]:
    for shape in shapes:
        if shape.is_picture:
            text, scan = (unread(what, shape.content) for what in ("picture", "scanned page"))
            yield Inset(text, shape.box, _is_small(shape.box), scan=scan)


def figures(
    shapes: Sequence[Shape], glyphs: Sequence[Glyph], cells: Sequence[Box], drawings: Drawings
) -> Iterator[Inset]:
    """`cells` are those of the page's ruled tables."""
    letters = Bands(glyph for glyph in glyphs if not glyph.text.isspace())
    paths = [shape for shape in shapes if not shape.is_picture]
    plain = _decoration(shapes, letters, cells)
    plain -= set(bars([shape for shape in paths if shape in plain], letters))
    for group in _near_each_other([[own] for own in paths if own in plain], _SAME_PATTERN):
        if _is_minus(group, letters):
            yield Inset("−", _box(group), inline=True)
        elif _is_pattern(group, letters, cells):
            plain -= set(group)
    telling = [shape for shape in paths if shape not in plain]
    rules = Bands(shape for shape in paths if shape in plain)
    large = []
    for group in _near_each_other([[shape] for shape in telling], _SAME_SYMBOL):
        box = _box(group)
        beside = (glyph.box.gap_across(box) < 3 * glyph.size for glyph in letters.beside(box))
        if _is_small(box) and (any(beside) or any(cell.holds(box.centre) for cell in cells)):
            inner = [rule for rule in rules.inside(box) if _is_small(rule.box)]
            symbol = _symbol(group + inner) or unread("drawing", drawings.content(group + inner))
            yield Inset(symbol, box, inline=True)
        elif _is_between_words(box, letters):
            yield Inset(unread("drawing", drawings.content(group)), box, inline=True)
        else:
            large.append(group)
    # The dots of a chart may lie far apart.
    runs = runs_of(large, _is_next_dot)
    for group in _near_each_other([[s for own in run for s in own] for run in runs], _SAME_FIGURE):
        box = _box(group)
        first, last = min(own.order for own in group), max(own.order for own in group)
        # The axes and boxes of a figure are painted along with it, or else meet it away from text.
        group += [
            rule
            for rule in rules.beside(box)
            if rule.box.gap(box) <= 0
            and (first < rule.order < last or _is_part(rule, box, letters))
        ]
        group.sort(key=lambda shape: shape.order)
        text = unread("drawing", drawings.content(group))
        yield Inset(text, _box(group), inline=box.height < 1.5 * _MAX_SYMBOL_SIZE)


def _is_between_words(box: Box, letters: Bands[Glyph]) -> bool:
    """Then it moves with its sentence, and is no part of a figure nearby."""
    near = (own for own in letters.beside(box) if 0 <= own.box.gap_across(box) < own.size)
    return box.height < _MAX_SYMBOL_SIZE and len({own.box.left < box.left for own in near}) == 2


def _is_part(rule: Shape, figure: Box, letters: Bands[Glyph]) -> bool:
    """A watermark reaches over the text's rules too, but over more letters than labels have."""
    whole = hull([rule.box, figure])
    fits = whole.width + whole.height < figure.width + figure.height + _SAME_PATTERN
    return len(letters.inside(whole)) < (_MAX_LABEL_LETTERS if fits else 1)


def _decoration(shapes: Sequence[Shape], letters: Bands[Glyph], cells: Sequence[Box]) -> set[Shape]:
    plain, shading, bare = set(), [], []
    photos = [shape for shape in shapes if shape.is_picture]
    coloured = Bands(own for own in shapes if own.fill and not alike(own.fill, WHITE))
    for shape in (own for own in shapes if not own.is_picture):
        box = shape.box
        if shape.is_rule:
            plain.add(shape)
        elif shape.rectangular and letters.inside(box):
            plain.add(shape)
            shading += [shape] * (shape.stroke is None)
        elif shape.stroke is None and alike(shape.fill, WHITE):
            under = (own for own in (*photos, *coloured.beside(box)) if own.order < shape.order)
            if not any(own.box.gap(box) < 0 and own not in plain for own in under):
                plain.add(shape)
        elif shape.rectangular and any(_fills(box, cell) for cell in cells):
            plain.add(shape)
        elif shape.rectangular and shape.stroke is None:
            bare.append(shape)
        elif shape.rectangular and not (_is_check_box(box) or shape.is_coloured):
            plain.add(shape)
    # Shading goes on through empty cells and empty lines. A bar of a chart stands alone.
    for shaded in shading:
        touching = [
            own for own in bare if _adjoins(own.box, shaded.box) and alike(own.fill, shaded.fill)
        ]
        bare = [own for own in bare if own not in touching]
        shading += touching
    return plain.union(shading)


def _is_pattern(group: list[Shape], letters: Bands[Glyph], cells: Sequence[Box]) -> bool:
    """Rules that neither frame nor part any text: a bar code, or a chart."""
    box = _box(group)
    if len(group) < 3 or min(box.width, box.height) < 2 * _SAME_PATTERN or letters.inside(box):
        return False
    inner = Box(box.left + 4, box.top + 4, box.right - 4, box.bottom - 4)
    is_frame = not any(own.is_rule and own.box.gap(inner) < 0 for own in group)
    is_table = any(min(own.width, own.height) > 10 and box.holds(own.centre) for own in cells)
    return not (is_frame or is_table)


def _is_minus(group: list[Shape], letters: Bands[Glyph]) -> bool:
    box = _box(group)
    if len(group) > 1 or not 2 * box.height < box.width < _MAX_SYMBOL_SIZE:
        return False
    return not alike(group[0].stroke or group[0].fill, WHITE) and any(
        glyph.text.isdigit()
        and 0 <= glyph.box.left - box.right < glyph.size / 2
        and 0.12 < (glyph.baseline - box.centre[1]) / glyph.size < 0.55
        for glyph in letters.beside(box)
    )


def _adjoins(box: Box, other: Box) -> bool:
    """Whether it lies in the same row or column, and reaches no further."""
    in_row = box.top > other.top - 1 and box.bottom < other.bottom + 1
    in_column = abs(box.left - other.left) < 1 and abs(box.right - other.right) < 1
    return box.gap(other) < 2 and (in_row or in_column)


def _fills(box: Box, cell: Box) -> bool:
    return -box.gap_across(cell) > 0.8 * cell.width and -box.gap_down(cell) > 0.5 * cell.height


def _symbol(group: Sequence[Shape]) -> str:
    """Browsers draw their bullets, and many programs their empty check boxes."""
    if len(group) > 1 or abs(group[0].box.width - group[0].box.height) > 1:
        return ""
    (shape,) = group
    is_round = shape.steps.strip("mh") == "c" * shape.steps.count("c")
    if shape.box.width < _MAX_BULLET_SIZE and (is_round or shape.rectangular):
        return "◦" if not shape.is_coloured else "•" if is_round else "▪"
    return "☐" if shape.rectangular and not shape.is_coloured else ""


def _is_check_box(box: Box) -> bool:
    return _is_small(box) and abs(box.width - box.height) < 2


def _is_small(box: Box) -> bool:
    return max(box.width, box.height) < _MAX_SYMBOL_SIZE


def _is_next_dot(run: list[list[Shape]], group: list[Shape]) -> bool:
    return group[0].order == run[-1][-1].order + 1 and _is_small(_box(group))


def _box(group: Sequence[Shape]) -> Box:
    return hull(shape.box for shape in group)


def _near_each_other(groups: list[list[Shape]], reach: float) -> list[list[Shape]]:
    merged: list[tuple[Box, list[Shape]]] = []
    for group in groups:
        box, first = _box(group), group[0].order
        # A watermark is near everything, but is painted long before or after it, or is faint.
        near = [
            n
            for n in range(max(0, len(merged) - _MAX_MERGED_GROUPS), len(merged))
            if first - merged[n][1][-1].order < _MAX_LABEL_LETTERS
            and merged[n][0].gap(box) < reach
            and (_is_small(merged[n][0]) or merged[n][1][-1].opaque == group[0].opaque)
        ]
        for n in reversed(near):
            other, members = merged.pop(n)
            members += group
            box, group = hull([box, other]), members
        merged.append((box, group))
    return [group for _, group in merged]
