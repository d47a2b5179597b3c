"""Tables whose cells are drawn."""

from collections.abc import Iterator, Sequence
from typing import Any

from pdfplumber import table as grids

from ....text.notation import MERGED_LEFT, MERGED_UP
from ..details import Detail, shading
from .lines import lines_of, text_of
from .model import WHITE, Bands, Box, Glyph, Line, Shape, alike
from .styles import joined, unstyled

Table = list[Box]

_TOLERANCE = 3
_MIN_CELL_SIZE = 5
_MAX_EDGES = 600  # more are the hatching of a figure, and would take minutes


def ruled_tables(shapes: Sequence[Shape]) -> list[Table]:
    sides = [side for shape in shapes for side in _sides(shape)]
    edges = _merged(sides)
    if len(edges) > _MAX_EDGES:
        return []
    boxes = [Box(own["x0"], own["top"], own["x1"], own["bottom"]) for own in edges]
    edges = _merged(boxes + _open_sides(boxes))
    crossings = grids.edges_to_intersections(edges, _TOLERANCE, _TOLERANCE)
    found = grids.cells_to_tables(grids.intersections_to_cells(crossings))
    tables = [[Box(*cell) for cell in cells] for cells in found]
    return [table for table in tables if len({cell.left for cell in table}) > 1]


def _sides(shape: Shape) -> list[Box]:
    left, top, right, bottom = shape.box
    x, y = shape.box.centre
    if shape.is_rule:
        is_level = shape.box.width > shape.box.height
        return [Box(left, y, right, y) if is_level else Box(x, top, x, bottom)]
    if not (shape.rectangular and shape.stroke):
        return []
    level = [Box(left, own, right, own) for own in (top, bottom)]
    return level + [Box(own, top, own, bottom) for own in (left, right)]


def _merged(sides: list[Box]) -> list[dict[str, Any]]:
    edges = [
        {"x0": own.left, "x1": own.right, "top": own.top, "bottom": own.bottom, "doctop": own.top}
        | {"width": own.width, "height": own.height}
        | {"orientation": "h" if own.width > own.height else "v"}
        for own in sides
    ]
    merged = grids.merge_edges(edges, *[_TOLERANCE] * 4)
    return [own for own in merged if max(own["width"], own["height"]) >= _MIN_CELL_SIZE]


def _open_sides(edges: list[Box]) -> list[Box]:
    """The border of a table that has rules only between its cells."""
    level = [edge for edge in edges if edge.width > edge.height]
    upright = [edge for edge in edges if edge.width <= edge.height]
    sides = []
    for edge in upright:
        if met := [own for own in level if own.gap(edge) < _TOLERANCE]:
            for x in min(own.left for own in met), max(own.right for own in met):
                sides += [Box(x, edge.top, x, edge.bottom)] * _passes(met, edge.left)
    for edge in level:
        if met := [own for own in upright if own.gap(edge) < _TOLERANCE]:
            turned = [Box(own.top, own.left, own.bottom, own.right) for own in met]
            for y in min(own.top for own in met), max(own.bottom for own in met):
                sides += [Box(edge.left, y, edge.right, y)] * _passes(turned, edge.top)
    return sides


def _passes(level: list[Box], x: float) -> bool:
    return any(own.left + _MIN_CELL_SIZE < x < own.right - _MIN_CELL_SIZE for own in level)


def shadings(tables: list[Table], glyphs: list[Glyph], shapes: list[Shape]) -> Iterator[Detail]:
    letters = Bands(glyphs)
    fills = Bands(own for own in shapes if own.fill and own.rectangular and not own.is_rule)

    def colour(cell: Box) -> str:
        under = [own.fill for own in fills.at(cell.centre[1]) if own.box.holds(cell.centre)]
        if not under or alike(under[-1], WHITE):
            return ""
        return "#" + "".join(f"{round(255 * part):02X}" for part in under[-1] or ())

    for table in tables:
        for top in sorted({cell.top for cell in table}):
            cells = sorted(cell for cell in table if cell.top == top)
            yield shading([(unstyled(text_of(letters.inside(own))), colour(own)) for own in cells])


def rows(table: Table, glyphs: dict[Box, list[Glyph]], right_to_left: bool) -> list[Line]:
    """`glyphs` are those in each cell."""
    lefts = sorted({cell.left for cell in table}, reverse=right_to_left)
    tops = sorted({cell.top for cell in table})
    right = max(cell.right for cell in table)
    lines: list[Line] = []
    for top in tops:
        crossed = [cell for cell in table if cell.top <= top < cell.bottom]
        texts, last = [], None
        for left in lefts:
            cell = next((own for own in crossed if own.left <= left < own.right), None)
            if cell is None:
                texts.append("")
            elif cell.top < top:
                texts.append(MERGED_UP)
            elif cell == last:
                texts.append(MERGED_LEFT)
            else:
                inner = lines_of(glyphs.get(cell, []), right_to_left)
                texts.append(joined([own.text for own in inner], "\n"))
            last = cell
        words = [own.replace("\n", " ") for own in texts if own not in ("", MERGED_LEFT, MERGED_UP)]
        box = Box(min(lefts), top, right, min(cell.bottom for cell in crossed))
        lines += [Line(" ".join(words), box, cells=texts, starts_table=not lines)] * bool(words)
    return lines
