"""Set aside what did not change, before any model runs."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from ..text.analysed import AnalysedText, Texts, same_language
from ..text.ranges import Link, Range, Ranges, single
from ..text.spelling import same_spelling, without_hyphens
from ..text.tables import Row, TablePair
from ..text.words import Words
from .records import Hunk, sort_records
from .sequences import common_runs
from .tables import pair_tables


class Division(NamedTuple):
    """In words. A unit that is in none of these was dropped or added.

    copies: the same on both sides, but for case, wrapping and a list item's number.
    couples: cells, and lines of one pattern, that stand in each other's place.
    rest: the units that may have a partner anywhere.
    tables: those that changed. Their rows that correspond are in no unit of `rest`.
    """

    copies: list[Ranges]
    couples: list[Ranges]
    rest: Hunk
    tables: Sequence[TablePair] = ()

    def changed(self, side: int) -> list[Range]:
        """What the models must read."""
        rest = self.rest[side] if all(self.rest) else []
        return rest + [couple[side] for couple in self.couples]


def divide(texts: Texts) -> Division:
    source, target = texts
    if max(len(source.units), len(target.units)) <= 1 or not same_language(texts):
        return Division([], [], (source.units, target.units))
    return _Diff(texts).divide()


class _Diff:
    """Blocks first, as a line diff would, and then the sentences of the blocks that are left."""

    def __init__(self, texts: Texts):
        self.texts, self.words = texts, [text.words for text in texts]
        self._key = cache(_key)
        self.copies: list[Ranges] = []
        self.hunks: list[Hunk] = [(texts[0].block_ranges, texts[1].block_ranges)]

    def divide(self) -> Division:
        tables = pair_tables(self.texts)
        cells = self._take_rows(tables)
        self._refine(self._same_blocks)
        self._take_moved(only_unique=False)
        self._take_renumbered()
        self._refine(self._same_ends)
        couples, self.hunks = sort_records(self.texts, self.hunks)
        source, target = self.texts
        self.hunks = [(_units_in(source, old), _units_in(target, new)) for old, new in self.hunks]
        self._refine(self._same_sentences)
        self._take_moved(only_unique=True)
        self._refine(self._same_ends)
        return Division(sorted(self.copies), cells + couples, self._left_over(), tables)

    def _take_rows(self, tables: list[TablePair]) -> list[Ranges]:
        """Each cell has one partner, whatever other cell looks like it. Gives those that differ."""
        rows = [(table, pair) for table in tables for pair in table.row_pairs()]
        gone = [{pair[side].words for _, pair in rows} for side in (0, 1)]
        old, new = ([own for own in self.hunks[0][n] if own not in gone[n]] for n in (0, 1))
        self.hunks, couples = [(old, new)], list[Ranges]()
        for table, pair in rows:
            if table.is_as_wide and self._is_same_row(table, *pair):
                self.copies.append((pair[0].words, pair[1].words))
                continue
            borders = [(pair[0].border(-1), pair[1].border(-1))]
            for (i, j), cells in table.cells_of(*pair):
                borders.append((pair[0].border(i), pair[1].border(j)))
                if all(start < end for start, end in cells):
                    (self.copies if self._same(*cells) else couples).append(cells)
            self.copies += [(a, b) for a, b in borders if a[0] < a[1] and self._same(a, b)]
        return couples

    def _is_same_row(self, table: TablePair, old: Row, new: Row) -> bool:
        cells = table.cells_of(old, new)
        return self._same(old.words, new.words) and all(self._same(*own) for _, own in cells)

    def _left_over(self) -> Hunk:
        old, new = ([item for hunk in self.hunks for item in hunk[side]] for side in (0, 1))
        return old, new

    def _refine(self, find: Callable[[Hunk], Iterator[Ranges]]) -> None:
        """Cut each hunk at the copies that are found in it, as ranges of its items, in order."""
        refined = []
        for old, new in self.hunks:
            i = j = 0
            for (a, b), (c, d) in find((old, new)) if old and new else ():
                refined.append((old[i:a], new[j:c]))
                self.copies.append(((old[a][0], old[b - 1][1]), (new[c][0], new[d - 1][1])))
                i, j = b, d
            refined.append((old[i:], new[j:]))
        self.hunks = list(filter(any, refined))

    def _same(self, old: Range, new: Range) -> bool:
        source, target = self.words
        return (
            source.folded[slice(*old)] == target.folded[slice(*new)]
            or same_spelling(source.spelling(*old), target.spelling(*new))
            and len(source.term_bounds(*old)) == len(target.term_bounds(*new))
        )

    def _keys(self, hunk: Hunk) -> list[list[str]]:
        return [[self._key(self.words[side], own) for own in hunk[side]] for side in (0, 1)]

    def _same_blocks(self, hunk: Hunk) -> Iterator[Ranges]:
        for run in common_runs(*self._keys(hunk)):
            yield from (single(i, j) for i, j in run if self._same(hunk[0][i], hunk[1][j]))

    def _take_renumbered(self) -> None:
        """The same again without the blocks' numbers, which are copies too if they are as long."""
        whole = [
            {own.unnumbered(b): b for b in blocks}
            for own, blocks in zip(self.words, self._left_over(), strict=True)
        ]
        if all(bare == block for own in whole for bare, block in own.items()):
            return
        self.hunks = [
            ([*map(self.words[0].unnumbered, old)], [*map(self.words[1].unnumbered, new)])
            for old, new in self.hunks
        ]
        known = len(self.copies)
        self._refine(self._same_blocks)
        self._take_moved(only_unique=False)
        for n, (old, new) in enumerate(self.copies[known:], known):
            if old[0] - whole[0][old][0] == new[0] - whole[1][new][0]:
                self.copies[n] = whole[0][old], whole[1][new]
        self.hunks = [
            ([whole[0][b] for b in old], [whole[1][b] for b in new]) for old, new in self.hunks
        ]

    def _same_sentences(self, hunk: Hunk) -> Iterator[Ranges]:
        """Not one of several alike amid changes: those around it must tell which it is."""
        keys = self._keys(hunk)
        left, right = map(Counter, keys)
        edges = (0, 0), (len(hunk[0]) - 1, len(hunk[1]) - 1)
        for run in common_runs(*keys):
            key = keys[0][run[0][0]]
            if len(run) > 1 or run[0] in edges or left[key] == right[key]:
                yield from (single(i, j) for i, j in run if self._same(hunk[0][i], hunk[1][j]))

    def _same_ends(self, hunk: Hunk) -> Iterator[Ranges]:
        """The same words at a hunk's start or end, cut into units in two ways."""
        (old, new), keys = hunk, self._keys(hunk)
        i, j = self._common_start(hunk, keys, 1)
        back = self._common_start((old[i:], new[j:]), [keys[0][i:], keys[1][j:]], -1)
        if i:
            yield (0, i), (0, j)
        if back[0]:
            yield (len(old) - back[0], len(old)), (len(new) - back[1], len(new))

    def _common_start(self, hunk: Hunk, keys: list[list[str]], step: int) -> Link:
        """How many items on each side, from the start (1) or the end (-1)."""
        old, new = hunk[0][::step], hunk[1][::step]
        lengths = [accumulate(len(key.replace(" ", "")) for key in own[::step]) for own in keys]
        counts = {length: count for count, length in enumerate(lengths[1], 1)}
        i = j = 0
        for more, length in enumerate(lengths[0], 1):
            if (others := counts.get(length, 0)) <= j:
                continue
            if more - i == others - j == 1:  # the diff of units has had its say
                break
            if not (
                _is_unbroken(old[max(i - 1, 0) : more])
                and _is_unbroken(new[max(j - 1, 0) : others])
            ):
                break
            if not self._same(_hull(old[i:more]), _hull(new[j:others])):
                break
            i, j = more, others
        return i, j

    def _take_moved(self, only_unique: bool) -> None:
        """Runs in order first, so that what moved together stays together."""
        left, right = self._left_over()
        keys = self._keys((left, right))
        counts = list(map(Counter, keys))
        runs = common_runs(*keys)
        used = [{link[side] for run in runs for link in run} for side in (0, 1)]
        waiting: dict[str, deque[int]] = {}
        for j, key in enumerate(keys[1]):
            if j not in used[1]:
                waiting.setdefault(key, deque()).append(j)
        for i, key in enumerate(keys[0]):
            if i not in used[0] and waiting.get(key):
                runs.append([(i, waiting[key].popleft())])
        moved = [
            (left[i], right[j])
            for run in runs
            if any(_has_content(self.words[0], left[i]) for i, _ in run)
            for i, j in run
            if not only_unique or counts[0][keys[0][i]] == counts[1][keys[1][j]] == 1
            if self._same(left[i], right[j])
        ]
        self.copies += moved
        gone = [{copy[side] for copy in moved} for side in (0, 1)]
        self.hunks = [
            ([own for own in old if own not in gone[0]], [own for own in new if own not in gone[1]])
            for old, new in self.hunks
        ]


def _key(words: Words, own: Range) -> str:
    """Equal for all ranges that are the same, and for a few that are not."""
    return without_hyphens(words.spelling(*own))


def _units_in(text: AnalysedText, ranges: list[Range]) -> list[Range]:
    places = ([bisect_left(text.units, (edge,)) for edge in own] for own in ranges)
    return [unit for first, last in places for unit in text.units[first:last]]


def _has_content(words: Words, own: Range) -> bool:
    folded = words.folded[slice(*own)]
    return any(words.lexicon.is_content(word) and any(map(str.isalnum, word)) for word in folded)


def _hull(items: Sequence[Range]) -> Range:
    return min(items)[0], max(items)[1]


def _is_unbroken(items: Sequence[Range]) -> bool:
    start, end = _hull(items)
    return sum(b - a for a, b in items) == end - start
