"""The cells of an HTML table, each in its column."""

from collections.abc import Iterator, Sequence

from ....text.limits import MAX_CHARACTERS
from ....text.notation import MERGED_LEFT, MERGED_UP
from .node import Node, integer

Cell = Node | str

_MAX_COLSPAN = 1000  # as in browsers


def grid(groups: Sequence[Sequence[Node]]) -> list[list[Cell]]:
    """`groups` are the rows of a table's head, bodies and foot. No cell reaches across two."""
    rows = [row for group in groups for row in _placed(group)]
    width = max((max(row, default=-1) + 1 for row in rows), default=0)
    _check_size(width * len(rows))
    return [[row.get(column, "") for column in range(width)] for row in rows]


def _placed(group: Sequence[Node]) -> list[dict[int, Cell]]:
    rows: list[dict[int, Cell]] = [{} for _ in group]
    size = 0
    for top, row in enumerate(group):
        left = 0
        for cell in _cells(row):
            while left in rows[top]:
                left += 1
            width = min(max(integer(cell.get("colspan"), 1), 1), _MAX_COLSPAN)
            height = max(integer(cell.get("rowspan"), 1), 0) or len(rows)  # 0 is "to the end"
            columns, below = range(left, left + width), rows[top + 1 : top + height]
            _check_size(size := size + width * (1 + len(below)))
            for covered in below:
                covered.update(dict.fromkeys(columns, MERGED_UP))
            rows[top].update(dict.fromkeys(columns, MERGED_LEFT))
            rows[top][left] = cell
    return rows


def _cells(row: Node) -> Iterator[Node]:
    for child in row.children:
        if isinstance(child, str):
            if child.strip():
                yield Node("td", {}, row.style, row.marks, children=[child])
        elif child.text.strip() or not child.tag.startswith("::"):
            yield child


def _check_size(cells: int) -> None:
    if cells > MAX_CHARACTERS:
        raise ValueError(f"a table has more than {MAX_CHARACTERS:,} cells")
