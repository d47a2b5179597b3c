"""A text's tables, with their cells as ranges of words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .analysed import AnalysedText
from .ranges import Link, Range, Ranges, runs_of


class Row(NamedTuple):
    """`cells` has a range for each column of the table, empty where there is nothing."""

    words: Range
    cells: list[Range]

    def border(self, column: int) -> Range:
        """The bar after a cell, if the table has bars. Column -1 gives the one before them all."""
        start = self.cells[column][1] if column >= 0 else self.words[0]
        return start, self.cells[column + 1][0] if column + 1 < len(self.cells) else self.words[1]


Table = list[Row]


class TablePair(NamedTuple):
    """Two versions of a table, and the rows and the columns that correspond.

    `counter`: the columns whose numbers only count the rows.
    """

    tables: tuple[Table, Table]
    rows: list[Link]
    columns: list[Link]
    counter: Link | None = None

    @property
    def is_as_wide(self) -> bool:
        return not (self.lone_columns(0) or self.lone_columns(1))

    def mirrored(self) -> "TablePair":
        rows, columns = ([(j, i) for i, j in own] for own in (self.rows, self.columns))
        counter = self.counter and (self.counter[1], self.counter[0])
        return TablePair((self.tables[1], self.tables[0]), rows, columns, counter)

    def row_pairs(self) -> Iterator[tuple[Row, Row]]:
        return ((self.tables[0][i], self.tables[1][j]) for i, j in self.rows)

    def cells_of(self, old: Row, new: Row) -> Iterator[tuple[Link, Ranges]]:
        return (((i, j), (old.cells[i], new.cells[j])) for i, j in self.columns)

    def lone_columns(self, side: int) -> list[int]:
        """Those that only one version has."""
        paired = {link[side] for link in self.columns}
        return [n for n in range(len(self.tables[side][0].cells)) if n not in paired]


def tables_of(text: AnalysedText) -> list[Table]:
    """Without a row in which a token runs from one cell into the next, as "|1|2" does."""
    words, ranges = text.words, dict(text.block_ranges)
    rows = [(b, at) for b, at in zip(words.blocks, words.block_starts, strict=True) if b.cells]
    if not rows:
        return []
    starts, ends = text.offsets[words.tokens].T
    tables = []
    for run in runs_of(rows, lambda _, row: bool(row[0].row)):
        table, width = [], max(len(block.cells) for block, _ in run)
        for block, start in run:
            firsts, lasts = np.array([*block.cells] + [(block.end,) * 2] * width)[:width].T
            inside = np.searchsorted(starts, firsts), np.searchsorted(ends, lasts, "right")
            touched = np.searchsorted(ends, firsts, "right"), np.searchsorted(starts, lasts)
            if start in ranges and np.array_equal(inside, touched):
                cells = ((a, b) for a, b in np.transpose(inside).tolist())
                table.append(Row((start, ranges[start]), list(cells)))
        tables += [table] if table else []
    return tables


def column_under(text: AnalysedText, tokens: Range) -> list[Range]:
    """If these tokens are a cell of a table's header, then each cell that its column fills."""
    words = text.words.word_range(*tokens)
    if words[0] == words[1] or text.words.block_at(words[0]).row != 0:
        return []
    for table in tables_of(text):
        if words in table[0].cells:
            column = (row.cells[table[0].cells.index(words)] for row in table)
            return [text.words.token_range(a, b) for a, b in column if a < b]
    return []
