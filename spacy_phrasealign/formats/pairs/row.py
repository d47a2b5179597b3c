"""What every reader of pairs gives."""

from typing import Any, NamedTuple


class Row(NamedTuple):
    """`number` counts the rows from 1, bad ones too. `line` is where the row starts in its file."""

    number: int
    line: int
    source: str
    target: str
    columns: dict[str, Any]
    problem: str = ""


class Catalog(NamedTuple):
    """A file of translations. `languages` are as it names them, and empty where it does not.

    left_out: the lines of the entries that give no row, by the reason.
    """

    rows: list[Row]
    languages: tuple[str, str]
    left_out: dict[str, list[int]]
