"""Rows for a spreadsheet. Users' text never reaches it as a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence

from .plain import spelt_out

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def as_text(cell: object) -> str:
    text = "" if cell is None else spelt_out(str(cell))
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def table_bytes(rows: Iterable[Sequence[object]], delimiter: str, first: bool = False) -> bytes:
    """A CSV file starts with a BOM, without which Excel misreads UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(as_text, row) for row in rows)
    return codecs.BOM_UTF8 * (first and delimiter == ",") + text.getvalue().encode()
