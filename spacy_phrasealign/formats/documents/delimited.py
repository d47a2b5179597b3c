"""A CSV or TSV file as the table that a spreadsheet would show."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mode

from ...errors import LimitError
from ...text.limits import MAX_CHARACTERS
from ..pairs.layout import (
    MAX_TITLE_ROWS,
    SEPARATOR_LINE,
    Hints,
    filled_width,
    regular_share,
    uses_quotes,
)
from ..pairs.lines import Line
from ..pairs.records import Record, read_records
from .elements import TABLE_END, Element, row, squeezed

# Of two that fit as well, the earlier is less likely to be a part of the cells, as in "1,5".
_SEPARATORS = "\t", ";", ",", "|"
_SAMPLE_LINES = 200


def table_blocks(path: Path, text: str, tabbed: bool) -> list[Element]:
    """Empty rows, and empty columns at the right, are left out."""
    lines = [Line(number, line) for number, line in enumerate(text.lstrip("\n").split("\n"), 1)]
    if declared := SEPARATOR_LINE.fullmatch(lines[0].text):
        separator, lines = declared[1], lines[1:]
    elif tabbed and "\t" in text:
        separator = "\t"
    else:
        separator = _separator(lines[:_SAMPLE_LINES])
    rows = [record.cells for record in _records(lines, separator)]
    if max(map(filled_width, rows), default=0) * len(rows) > MAX_CHARACTERS:
        raise LimitError(
            f"{path} has more than {MAX_CHARACTERS:,} cells, which is the limit. "
            "Compare it a part at a time."
        )
    start = _header_index(rows)
    blocks = []
    for cells in rows[:start]:
        is_title = filled_width(cells) == 1
        blocks += [Element("paragraph", squeezed(cells[0]))] if is_title else _rows([cells])
    return [*blocks, TABLE_END, *_rows(rows[start:])]


def _records(lines: Sequence[Line], separator: str) -> list[Record]:
    """A row whose quotes are out of place is split at every separator, and loses nothing."""
    sample = "\n".join(line.text for line in lines[:_SAMPLE_LINES])
    return list(read_records(lines, separator, uses_quotes(sample, separator, Hints()), width=0))


def _separator(sample: Sequence[Line]) -> str:
    shares = {own: regular_share(_records(sample, own)) for own in _SEPARATORS}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] else ","


def _header_index(rows: Sequence[list[str]]) -> int:
    """A title, or a line such as "Exported:,today", ends well before the table's last column."""
    usual = mode(sorted(map(filled_width, rows), reverse=True)) if rows else 0
    wide = (n for n, own in enumerate(rows[:MAX_TITLE_ROWS]) if 2 * filled_width(own) > usual)
    return next(wide, 0)


def _rows(rows: Sequence[list[str]]) -> list[Element]:
    width = max(map(filled_width, rows), default=0)
    return [row([*cells, *[""] * width][:width]) for cells in rows]
