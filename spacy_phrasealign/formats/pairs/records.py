"""Split lines into cells. A broken quote spoils its own row and no other."""

import csv
import logging
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .lines import MAX_ROW, Line, too_long

logger = logging.getLogger(__name__)

DAMAGED = "it has bytes that are not text. Save the file as UTF-8, or give --encoding"
_OPEN_QUOTE = 'a quote is out of place. Write a quote within a cell as "", or give --no-quotes'
_SPEECH = "Lines %d to %d are read as rows. If their quotes enclose one cell, give --quotes."


class Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str = ""


def read_records(
    lines: Iterable[Line], delimiter: str, quotes: bool | None, width: int | None = None
) -> Iterator[Record]:
    """Rows that have anything in them, with their cells stripped.

    quotes: if None, they enclose a cell only in a row that shows a need for them.
    width: between lines of this many tabbed cells, quotes enclose speech and no cell. 0 is a guess.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    fresh, put_back = iter(lines), deque[Line]()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := put_back.popleft() if put_back else next(fresh, None):
            taken.append(line)
            if (size := size + len(line.text) + 1) > MAX_ROW:
                raise too_long(taken[0].number, MAX_ROW)
            trimmed = line.text.rstrip(" ")  # blanks would read as text after a closing quote
            yield (trimmed if trimmed.endswith('"') else line.text) + "\n"

    while line := put_back.popleft() if put_back else next(fresh, None):
        taken[:], cells, problem = [line], line.text.split(delimiter), ""
        if quotes is not False and '"' in line.text:
            put_back.appendleft(taken.pop())
            parsed = _parse(feed(), delimiter)
            ends = min(part.text.count("\t") + 1 for part in (line, taken[-1]))
            tabbed = parsed and taken[1:] and delimiter == "\t" and width is not None
            if tabbed and ends >= max(width or len(parsed), 2):
                if width:
                    logger.warning(_SPEECH, line.number, taken[-1].number)
                parsed = []
            if parsed and (quotes or {'"', "\n", delimiter} & {*"".join(parsed)}):
                cells = parsed
            else:
                put_back.extendleft(reversed(taken[1:]))
                del taken[1:]
                problem = "" if delimiter == "\t" else _OPEN_QUOTE  # between tabs it is just text
        problem = DAMAGED if any(part.damaged for part in taken) else problem
        if any(cells := [cell.strip() for cell in cells]):
            yield Record(line.number, cells, problem)


def _parse(lines: Iterator[str], delimiter: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        return []
