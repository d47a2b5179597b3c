"""Rows for a spreadsheet or a page. Users' text never reaches one as a formula or as markup."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from .plain import spelt_out

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_PAGE = Path(__file__).with_name("table.html")


def _written(cell: object) -> str:
    return "" if cell is None else spelt_out(str(cell))


def as_text(cell: object) -> str:
    text = _written(cell)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def table_page(title: str, rows: Sequence[Sequence[object]]) -> bytes:
    """A self-contained page. The first row is the header."""
    lines = [
        "<tr>" + "".join(f"<{tag} dir=auto>{escape(_written(cell))}" for cell in row)
        for number, row in enumerate(rows)
        for tag in ["td" if number else "th"]
    ]
    return "\n".join(
        [_PAGE.read_text("utf-8").replace("TITLE", escape(title)), *lines, "</table>"]
    ).encode()


def table_bytes(rows: Iterable[Sequence[object]], delimiter: str, first: bool = False) -> bytes:
    """A CSV file starts with a BOM, without which Excel misreads UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(as_text, row) for row in rows)
    return codecs.BOM_UTF8 * (first and delimiter == ",") + text.getvalue().encode()
