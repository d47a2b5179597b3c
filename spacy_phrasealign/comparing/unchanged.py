"""Set aside what did not change, before any model runs."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ..alignment.analysed import AnalysedText, same_language
from ..alignment.rows import Link, Range, Ranges
from ..words import same_spelling
from .outline import Outline
from .records import sort_records

Hunk = tuple[list[Range], list[Range]]  # what lies between two stretches that stayed in place


class Division(NamedTuple):
    """In words. A unit that is in none of these was dropped or added.

    copies: the same on both sides, but for case, wrapping and a list item's number.
    couples: lines of one pattern that stand in each other's place.
    rest: the units that may have a partner anywhere.
    beside: numbers in `rest` of units that lie next to the same copy.
    """

    copies: list[Ranges]
    couples: list[Ranges]
    rest: Hunk
    beside: list[Link]

    def changed(self, side: int) -> list[Range]:
        """What the models must read."""
        rest = self.rest[side] if all(self.rest) else []
        return rest + [couple[side] for couple in self.couples]

    def mirrored(self) -> "Division":
        return Division(
            [(b, a) for a, b in self.copies],
            [(b, a) for a, b in self.couples],
            (self.rest[1], self.rest[0]),
            [(j, i) for i, j in self.beside],
        )


def divide(source: AnalysedText, target: AnalysedText) -> Division:
    left, right = (text.words.folded[slice(*text.word_range)] for text in (source, target))
    if (len(left), left) < (len(right), right):  # so that even ties mirror
        return divide(target, source).mirrored()
    outlines = Outline(source), Outline(target)
    if max(len(outline.units) for outline in outlines) <= 1 or not same_language([source, target]):
        return Division([], [], (outlines[0].units, outlines[1].units), [])
    return _Diff(outlines).divide()


class _Diff:
    """Blocks first, as a line diff would, and then the sentences of the blocks that are left."""

    def __init__(self, outlines: tuple[Outline, Outline]):
        self.outlines = outlines
        self.copies: list[Ranges] = []
        self.hunks: list[Hunk] = [(outlines[0].blocks, outlines[1].blocks)]

    def divide(self) -> Division:
        self._refine(self._same_blocks)
        self._take_moved(only_unique=False)
        self._refine(self._renumbered)
        self._refine(self._same_ends)
        couples, self.hunks = sort_records(self.outlines, self.hunks)
        source, target = self.outlines
        self.hunks = [(source.units_in(old), target.units_in(new)) for old, new in self.hunks]
        self._refine(self._same_sentences)
        self._take_moved(only_unique=True)
        self._refine(self._same_ends)
        rest: Hunk = [], []
        beside = []
        for old, new in self.hunks:
            first = len(rest[0]), len(rest[1])
            rest[0].extend(old)
            rest[1].extend(new)
            beside += [first, (len(rest[0]) - 1, len(rest[1]) - 1)] if old and new else []
        return Division(sorted(self.copies), couples, rest, beside)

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
        source, target = (outline.words for outline in self.outlines)
        return (
            source.folded[slice(*old)] == target.folded[slice(*new)]
            or same_spelling(source.spelling(*old), target.spelling(*new))
            and len(source.term_bounds(*old)) == len(target.term_bounds(*new))
        )

    def _keys(self, hunk: Hunk) -> list[list[str]]:
        return [list(map(own.key, items)) for own, items in zip(self.outlines, hunk, strict=True)]

    def _same_blocks(self, hunk: Hunk) -> Iterator[Ranges]:
        for run in _common_runs(*self._keys(hunk)):
            yield from (_single(i, j) for i, j in run if self._same(hunk[0][i], hunk[1][j]))

    def _renumbered(self, hunk: Hunk) -> Iterator[Ranges]:
        source, target = self.outlines
        bare = list(map(source.unnumbered, hunk[0])), list(map(target.unnumbered, hunk[1]))
        for (i, _), (j, _) in self._same_blocks(bare) if bare != hunk else ():
            old, new = hunk[0][i], hunk[1][j]
            if bare[0][i][0] - old[0] == bare[1][j][0] - new[0]:
                yield _single(i, j)

    def _same_sentences(self, hunk: Hunk) -> Iterator[Ranges]:
        """Not one of several alike amid changes: those around it must tell which it is."""
        keys = self._keys(hunk)
        left, right = map(Counter, keys)
        edges = (0, 0), (len(hunk[0]) - 1, len(hunk[1]) - 1)
        for run in _common_runs(*keys):
            key = keys[0][run[0][0]]
            if len(run) > 1 or run[0] in edges or left[key] == right[key]:
                yield from (_single(i, j) for i, j in run if self._same(hunk[0][i], hunk[1][j]))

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
        left, right = ([item for hunk in self.hunks for item in hunk[side]] for side in (0, 1))
        keys = self._keys((left, right))
        counts = list(map(Counter, keys))
        runs = list(_common_runs(*keys))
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
            if any(self.outlines[0].has_content(left[i]) for i, _ in run)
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


def _common_runs(left: Sequence[Hashable], right: Sequence[Hashable]) -> Iterator[list[Link]]:
    """A longest common subsequence, in runs of neighbours."""
    numbers = {key: n for n, key in enumerate(dict.fromkeys(left).keys() & set(right))}
    # Its table has a bit for each two items, so those that only one side has are left out.
    old, new = ([n for n, key in enumerate(keys) if key in numbers] for keys in (left, right))
    found = Indel.opcodes([numbers[left[i]] for i in old], [numbers[right[j]] for j in new])
    run: list[Link] = []
    for block in found.as_matching_blocks():
        for i, j in zip(
            old[block.a : block.a + block.size], new[block.b : block.b + block.size], strict=True
        ):
            if run and run[-1] != (i - 1, j - 1):
                yield run
                run = []
            run.append((i, j))
    if run:
        yield run


def _single(i: int, j: int) -> Ranges:
    return (i, i + 1), (j, j + 1)


def _hull(items: Sequence[Range]) -> Range:
    return min(items)[0], max(items)[1]


def _is_unbroken(items: Sequence[Range]) -> bool:
    start, end = _hull(items)
    return sum(b - a for a, b in items) == end - start
