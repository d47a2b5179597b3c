"""The cells of a table in plain text: between bars, between tabs, or in columns of spaces."""

import re
from collections.abc import Sequence
from itertools import pairwise

from .ranges import Range

_BETWEEN_BARS = re.compile(r"\|\s*((?:\\\||[^|])*?)\s*(?=\||(?<=[^|\s])$)")
_BETWEEN_TABS = re.compile(r"(?<![^\t\r\n])([^\t]*)")
_MIN_COLUMNS = 3  # two are as often a list with a hanging indent


def cells_between_bars(text: str, line: Range) -> list[Range]:
    return [cell.span(1) for cell in _BETWEEN_BARS.finditer(text, *line)]


def cells_in_columns(text: str, lines: Sequence[Range]) -> list[list[Range]]:
    """Each line's, or none if the lines make no table. They come with their indents."""
    written = [text[start:end] for start, end in lines]
    if len(lines) < 2:
        return []
    if all("\t" in line.lstrip() for line in written):
        rows = [[cell.span() for cell in _BETWEEN_TABS.finditer(text, *line)] for line in lines]
    elif all("  " in line.strip() for line in written):
        edges = _column_edges(written)
        rows = [[(min(a + x, b), min(a + y, b)) for x, y in pairwise(edges)] for a, b in lines]
    else:
        return []
    rows = [[_trimmed(text, cell) for cell in row] for row in rows]
    return rows if sum(a < b for a, b in rows[0]) >= _MIN_COLUMNS else []


def _column_edges(lines: Sequence[str]) -> list[int]:
    """A column starts after two places that are blank in every line."""
    filled = {place for line in lines for place, char in enumerate(line) if char != " "}
    starts = [n for n in sorted(filled) if n - 1 not in filled and n - 2 not in filled]
    return [*starts, max(filled) + 1]


def _trimmed(text: str, cell: Range) -> Range:
    written = text[slice(*cell)]
    start = cell[1] - len(written.lstrip())
    return start, start + len(written.strip())
