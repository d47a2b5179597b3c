"""Which tables are versions of each other, and which of their rows and columns correspond."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise, product

from rapidfuzz.fuzz import ratio

from ..lang.lexicon import WORDS
from ..text.analysed import Texts
from ..text.ranges import Link, apart, in_order, single
from ..text.tables import Table, TablePair, tables_of
from .sequences import common_runs

Cells = tuple[str, ...]  # the spellings of a row or a column
Grid = list[Cells]

_COUNTERS = frozenset(["", *WORDS["tables"]["counters"].split()])
_YEAR = re.compile(r"(19|20)\d\d")
_MIN_TABLE_SHARE, _MIN_COLUMN_SHARE, _MIN_ROW_SHARE = 0.3, 0.5, 0.5
_MAX_KEY_CELLS = 3
_MAX_SHIFT = 50  # how far from its place a changed row or table is looked for


def pair_tables(texts: Texts) -> list[TablePair]:
    """Those that changed."""
    tables = list(map(tables_of, texts))
    old, new = (
        [[tuple(text.words.spelling(*cell) for cell in row.cells) for row in own] for own in side]
        for text, side in zip(texts, tables, strict=True)
    )
    same = _equal_ones(*([tuple(grid) for grid in side] for side in (old, new)))
    left, right = _left_over(same, len(old), len(new))
    shares = {(i, j): _table_share(old[i], new[j]) for i, j in _within_reach(left, right)}
    return [
        _paired((tables[0][i], tables[1][j]), old[i], new[j])
        for i, j in _best(shares, _MIN_TABLE_SHARE)
    ]


def _paired(tables: tuple[Table, Table], old: Grid, new: Grid) -> TablePair:
    columns = _columns(list(zip(*old, strict=True)), list(zip(*new, strict=True)))

    def rows_by(kept: Sequence[Link]) -> list[Link]:
        left = [tuple(row[i] for i, _ in kept) for row in old]
        return _rows(left, [tuple(row[j] for _, j in kept) for row in new])

    if len(columns) > 1 and columns[0] == (0, 0) and _counts(old) and _counts(new):
        rows = rows_by(columns[1:])
        # Under another header, such as "Year", they may say something. Then order tells.
        names = "".join(cell for row in old[1:] for cell in row[1:])
        is_list = len(in_order(rows)) == len(rows) and any(map(str.isalpha, names))
        if is_list or old[0][0].strip(" .") in _COUNTERS:
            return TablePair(tables, rows, columns, counter=(0, 0))
    return TablePair(tables, rows_by(columns), columns)


def _counts(grid: Grid) -> bool:
    numbers = [row[0].strip(" .)") for row in grid]
    numbers = numbers if numbers[0] == "1" else numbers[1:]
    return bool(numbers) and numbers == [str(n + 1) for n in range(len(numbers))]


def _columns(old: Grid, new: Grid) -> list[Link]:
    """By their headers, then by what they hold, and then by their places."""

    def names(columns: Grid, side: int) -> list[Hashable]:
        return [own[0] if _is_header(own) else (side, n) for n, own in enumerate(columns)]

    links = _equal_ones(names(old, 0), names(new, 1))
    if len(old[0]) > 2:
        left, right = _left_over(links, len(old), len(new))
        links += _best({(i, j): _share(old[i], new[j]) for i, j in product(left, right)})
    for left, right in _gaps(links, len(old), len(new)):
        links += zip(left, right, strict=True) if len(left) == len(right) else ()
    return sorted(links)


def _is_header(column: Cells) -> bool:
    """A table's first row may hold values too."""
    is_name = any(map(str.isalpha, column[0])) or _YEAR.fullmatch(column[0])
    return len(column) > 1 and bool(is_name)


def _rows(old: Grid, new: Grid) -> list[Link]:
    """Equal ones, then those with first cells that no other has, and then the most alike."""
    links = _equal_ones(old, new)
    for width in range(1, min(max(len(old[0]), 2), _MAX_KEY_CELLS + 1)):
        left, right = _left_over(links, len(old), len(new))
        counts = [Counter(row[:width] for row in grid) for grid in (old, new)]
        keyed = {key: j for j in right if any(key := new[j][:width]) and counts[1][key] == 1}
        unique = (i for i in left if counts[0][old[i][:width]] == 1)
        links += [(i, keyed[key]) for i in unique if (key := old[i][:width]) in keyed]
    for left, right in _gaps(links, len(old), len(new)):
        shares = {(i, j): _row_share(old[i], new[j]) for i, j in _within_reach(left, right)}
        if left[:1] == right[:1] == [0] and len(left) == len(right):
            shares[0, 0] = 1  # the headers, whatever they say
        links += _best(shares, _MIN_ROW_SHARE)
    return sorted(links)


def _row_share(old: Cells, new: Cells) -> float:
    cells = [(a, b) for a, b in zip(old, new, strict=True) if a or b]
    alike = [1 if a == b else ratio(a, b, score_cutoff=60) / 101 for a, b in cells]
    return max(sum(alike) / max(len(cells), 1), _share(old, new))


def _table_share(old: Grid, new: Grid) -> float:
    cells = ([cell for row in grid for cell in row] for grid in (old, new))
    return _share(*cells) + _share(old[0], new[0]) / 2


def _share(old: Iterable[str], new: Iterable[str]) -> float:
    left, right = Counter(filter(None, old)), Counter(filter(None, new))
    return 2 * (left & right).total() / max(left.total() + right.total(), 1)


def _best(shares: dict[Link, float], least: float = _MIN_COLUMN_SHARE) -> list[Link]:
    good = [link for link, share in shares.items() if share >= least]
    good.sort(key=lambda link: (-shares[link], abs(link[0] - link[1]), link))
    return list(apart(good, lambda link: single(*link)))


def _equal_ones(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Link]:
    """As many in order as can be, and then those that moved."""
    links = [link for run in common_runs(old, new) for link in run]
    left, right = _left_over(links, len(old), len(new))
    waiting: dict[Hashable, list[int]] = {}
    for j in reversed(right):
        waiting.setdefault(new[j], []).append(j)
    return links + [(i, waiting[old[i]].pop()) for i in left if waiting.get(old[i])]


def _left_over(links: Sequence[Link], *sizes: int) -> list[list[int]]:
    return [sorted({*range(size)} - {link[n] for link in links}) for n, size in enumerate(sizes)]


def _gaps(links: Sequence[Link], *sizes: int) -> list[list[list[int]]]:
    """What is left over between each two links that kept their order."""
    free = list(map(set, _left_over(links, *sizes)))
    return [
        [[n for n in range(before[side] + 1, after[side]) if n in free[side]] for side in (0, 1)]
        for before, after in pairwise([(-1, -1), *in_order(links), sizes])
    ]


def _within_reach(left: Sequence[int], right: Sequence[int]) -> Iterator[Link]:
    for rank, i in enumerate(left):
        middle = rank * len(right) // len(left)
        yield from ((i, j) for j in right[max(middle - _MAX_SHIFT, 0) : middle + _MAX_SHIFT + 1])
