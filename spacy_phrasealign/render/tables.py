"""The tables of the page. Both versions of one share a grid, so a value keeps its column."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import Any
from unicodedata import east_asian_width

from ..text.ranges import Range
from .rows import Group
from .shapes import Shape

Table = list[Shape]

# Widths are in em, and enough for the bold type of a wide font.
_PADDING = 1.4
_WIDEST_WORD, _WIDEST_NUMBER, _WIDEST_CELL = 11, 20, 28
_LONGEST_AMOUNT = 24  # in characters


def tables_of(
    shapes: Sequence[Sequence[Shape]], lines: Sequence[Sequence[Range]], groups: Sequence[Group]
) -> list[dict[str, Any]]:
    """Gives each row the number of its `table`, and one that stayed the start of its `old` row.

    columns: for each side, where on the grid its columns lie.
    widths: for each column of the grid, the least that it needs and the most that it can use.
    """
    grids = []
    couples = list(_corresponding_rows(shapes, lines, groups))
    for number, versions in enumerate(_versions([_split(own) for own in shapes], couples)):
        columns = _columns(*map(_header, versions))
        cells: list[list[str]] = [[] for _ in {*columns[0], *columns[1]}]
        for table, places in zip(versions, columns, strict=True):
            for row in table:
                row["table"] = number
                for place, cell in zip(places, row["cells"], strict=False):
                    cells[place].append(cell)
        grids.append({"columns": columns, "widths": list(map(_widths, cells))})
    for old, new in _corresponding_rows(shapes, lines, [g for g in groups if not g.moved]):
        if old["table"] == new["table"]:
            new["old"] = old["start"]
    return grids


def _split(shapes: Sequence[Shape]) -> list[Table]:
    tables: list[Table] = []
    for shape in shapes:
        if shape["kind"] == "row":
            if not (shape["row"] and tables):
                tables.append([])
            tables[-1].append(shape)
    return tables


def _corresponding_rows(
    shapes: Sequence[Sequence[Shape]], lines: Sequence[Sequence[Range]], groups: Sequence[Group]
) -> Iterator[tuple[Shape, Shape]]:
    def rows_in(group: Group, side: int) -> list[Shape]:
        starts = (lines[side][n][0] for n in group.lines[side])
        numbers = (bisect_right(shapes[side], at, key=lambda own: own["start"]) for at in starts)
        return [shapes[side][n - 1] for n in numbers if shapes[side][n - 1]["kind"] == "row"]

    for group in groups:
        yield from product(rows_in(group, 0), rows_in(group, 1))


def _versions(
    tables: Sequence[Sequence[Table]], couples: Sequence[tuple[Shape, Shape]]
) -> Iterator[tuple[Table, Table]]:
    """Each table with the one that shares most of its rows, or else with an empty one."""
    old_at, new_at = ({row["start"]: n for n, t in enumerate(own) for row in t} for own in tables)
    shared = Counter((old_at[old["start"]], new_at[new["start"]]) for old, new in couples)
    olds, news = (dict(enumerate(own)) for own in tables)
    for (old, new), _ in shared.most_common():
        if old in olds and new in news:
            yield olds.pop(old), news.pop(new)
    yield from ((table, []) for table in olds.values())
    yield from (([], table) for table in news.values())


def _header(table: Table) -> list[str]:
    """The first row, as wide as the widest."""
    if not table:
        return []
    count = max(1, *(len(row["cells"]) for row in table))
    return [*table[0]["cells"], *[""] * count][:count]


def _columns(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    """A column that came or went has a place of its own. One that was renamed keeps its place."""
    if sorted(old) == sorted(new):
        return list(range(len(old))), list(range(len(new)))
    places: tuple[list[int], list[int]] = [], []
    reached = 0
    for _, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        places[0].extend(range(reached, reached + b - a))
        places[1].extend(range(reached, reached + d - c))
        reached += max(b - a, d - c)
    return places


def _widths(cells: Sequence[str]) -> tuple[float, float]:
    least = max([2.0, *map(_least_width, cells)])
    most = max([least, *(min(_width(cell), _WIDEST_CELL) for cell in cells)])
    return round(least + _PADDING, 1), round(most + _PADDING, 1)


def _least_width(cell: str) -> float:
    """An amount such as "EUR 1 200" stays on one line, and so does any word of a usual length."""
    words = cell.split(" ")
    is_amount = len(cell) <= _LONGEST_AMOUNT and sum(map(str.isalpha, words)) <= 1
    return max(
        min(_width(word), _WIDEST_NUMBER if any(map(str.isdigit, word)) else _WIDEST_WORD)
        for word in ([cell] if is_amount and any(map(str.isdigit, cell)) else words)
    )


def _width(text: str) -> float:
    return sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in " .,:;'()/-fijlrtI":
        return 0.46
    if character in "%@mwMW" or east_asian_width(character) in "WF":
        return 1.05
    return 0.82 if character.isupper() else 0.7
