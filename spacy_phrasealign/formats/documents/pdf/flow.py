"""A page's glyphs, tables and insets as one sequence of lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from ....text.ranges import runs_of
from .direction import is_right_to_left
from .lines import lines_of
from .model import Box, Glyph, Inset, Line, hull
from .placing import (
    as_glyph,
    joined_around,
    put_between,
    put_in_line,
    with_insertions_placed,
    with_late_lines_placed,
)
from .ruled import Table, rows
from .styles import joined, styled


class _Cells:
    """Finds the cell in which something lies. A table within a cell takes its own words."""

    def __init__(self, tables: Sequence[Table]):
        outlined = [(hull(table), number, table) for number, table in enumerate(tables)]
        self._tables = sorted(outlined, key=lambda own: own[0].width * own[0].height)

    def of(self, box: Box) -> tuple[int, Box] | None:
        """The table's number, and the cell."""
        for outline, number, table in self._tables:
            if outline.holds(centre := box.centre) and box.height <= outline.height:
                for cell in table:
                    if cell.holds(centre):
                        return number, cell
        return None


def page_lines(
    glyphs: list[Glyph], insets: list[Inset], tables: list[Table], page: Box
) -> list[Line]:
    right_to_left, cells = is_right_to_left(glyphs), _Cells(tables)
    in_cells: dict[Box, list[Glyph]] = defaultdict(list)
    outside: list[Glyph] = []
    unplaced = dict.fromkeys(range(len(tables)))
    waiting: list[int] = []
    tables_before: dict[Glyph, list[int]] = {}
    for glyph in with_insertions_placed(glyphs):
        if found := cells.of(glyph.box):
            in_cells[found[1]].append(glyph)
            if found[0] in unplaced:
                del unplaced[found[0]]
                waiting.append(found[0])
        else:
            outside.append(glyph)
            if waiting:
                tables_before[glyph], waiting = waiting, []

    floating = []
    for inset in sorted(insets, key=lambda own: (round(own.box.top), own.box.left)):
        found = None if inset.scan else cells.of(inset.box)
        if found and not put_in_line(in_cells[found[1]], inset):
            in_cells[found[1]].append(as_glyph(inset))
        elif not found and not put_in_line(outside, inset):
            floating.append(_as_line(inset))

    table_rows = [rows(table, in_cells, right_to_left) for table in tables]
    lines: list[Line] = []
    for run in runs_of(outside, lambda _, glyph: glyph not in tables_before):
        lines += [row for n in tables_before.pop(run[0], ()) for row in table_rows[n]]
        lines += lines_of(run, right_to_left)
    lines += [row for n in waiting for row in table_rows[n]]
    # Tables that hold only fields or pictures, or whose place was a blank that a field took.
    loose = [*unplaced, *(n for numbers in tables_before.values() for n in numbers)]
    late = [*(row for n in loose for row in table_rows[n]), *_turned_blocks(lines), *floating]
    lines = [line for line in lines if not line.floating]
    if right_to_left:  # mirrored, so that every later rule holds for both directions
        for line in lines + late:
            left, right = page.width - line.box.right, page.width - line.box.left
            line.box = line.box._replace(left=left, right=right)
    lines = with_late_lines_placed(joined_around(lines, floating))
    for line in late:
        put_between(lines, line)
    return lines


def _as_line(inset: Inset) -> Line:
    scan = styled(inset.scan, inset.style) if inset.scan else ""
    return Line(styled(inset.text, inset.style), inset.box, floating=True, scan=scan)


def _turned_blocks(lines: Sequence[Line]) -> Iterator[Line]:
    for is_turned, group in groupby(lines, lambda line: line.floating):
        for run in runs_of(group, _adjoins) if is_turned else ():
            text = joined([line.text for line in run])
            yield Line(text, hull(line.box for line in run), floating=True)


def _adjoins(run: list[Line], line: Line) -> bool:
    return run[-1].box.gap(line.box) < line.size / 2
