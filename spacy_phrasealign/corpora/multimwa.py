"""MultiMWA (Lan, Jiang and Xu 2021): one pair a line, in tab-separated columns."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import FormatError
from ..files import read_lines
from .gold import GoldPair
from .pharaoh import USUAL, Style, linked_pair


def read_multimwa(path: Path, style: Style = USUAL) -> Iterator[GoldPair]:
    for number, line in enumerate(read_lines(path, style.encoding), 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        columns = list(map(_unquoted, line.split("\t")))
        if len(columns) < 8:
            raise FormatError(
                f"{where}: found {len(columns)} tab-separated columns, and MultiMWA has at least "
                "8. If the file is in another format, name it with --format."
            )
        possible = "".join(columns[8:9])
        if columns[1] or columns[3] or columns[7] or possible:  # else a title or a total
            yield linked_pair(columns[1], columns[3], columns[7], possible, where, style.first)


def _unquoted(cell: str) -> str:
    """As a spreadsheet saves it. A quote that is a token has a space after it."""
    match = re.fullmatch(r'"(?! )((?:[^"]|"")*)"', cell)
    return match[1].replace('""', '"') if match else cell
