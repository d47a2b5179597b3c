"""Split lines into cells. A broken quote spoils its own row and no other."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .lines import Line

DAMAGED = "it has bytes that are not text. Save the file as UTF-8, or give --encoding"
_OPEN_QUOTE = 'a quote is out of place. Write a quote within a cell as "", or give --no-quotes'
_MAX_CELL = 3_000_000


class Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str = ""


def read_records(lines: Iterable[Line], delimiter: str, quotes: bool | None) -> Iterator[Record]:
    """Rows that have anything in them, with their cells stripped.

    If `quotes` is None, they enclose a cell only in a row that shows a need for them.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    fresh, put_back = iter(lines), deque[Line]()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(fresh, None):
            taken.append(line)
            yield line.text + "\n"

    while line := put_back.popleft() if put_back else next(fresh, None):
        taken[:], cells, problem = [line], line.text.split(delimiter), ""
        if quotes is not False and '"' in line.text:
            put_back.appendleft(taken.pop())
            parsed = _quoted_cells(feed(), delimiter)
            if parsed is not None and (quotes or _needs_quotes(parsed, delimiter)):
                cells = parsed
            else:
                put_back.extendleft(reversed(taken[1:]))
                del taken[1:]
                if delimiter != "\t":  # between tabs, a quote is mostly just text
                    problem = _OPEN_QUOTE
        problem = DAMAGED if any(part.damaged for part in taken) else problem
        cells = [cell.strip() for cell in cells]
        if any(cells):
            yield Record(line.number, cells, problem)


def _quoted_cells(lines: Iterator[str], delimiter: str) -> list[str] | None:
    # Blanks at the end of a line would read as text after a closing quote.
    trimmed = (
        line.rstrip(" \n") + "\n" if line.rstrip(" \n")[-1:] == '"' else line for line in lines
    )
    try:
        return next(csv.reader(trimmed, delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        return None


def _needs_quotes(cells: list[str], delimiter: str) -> bool:
    # A cell with both a line break and a delimiter is more likely to have swallowed rows.
    if any("\n" in cell and delimiter in cell for cell in cells):
        return False
    return any(char in cell for cell in cells for char in ('"', "\n", delimiter))
