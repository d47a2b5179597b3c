"""Lines of one pattern, as in a log or a table. That two of them look alike tells nothing."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from rapidfuzz.distance import Indel

from ..text.analysed import AnalysedText, Texts
from ..text.ranges import Range, Ranges

Hunk = tuple[list[Range], list[Range]]  # what lies between two stretches that stayed in place

_MAX_WORDS = 60
# A record has half of its words in common with this share of the lines around it.
_NEIGHBOURS, _MIN_SHARE = 10, 0.3
# With more changes than this, a line reads better as one drop and one addition.
_MAX_PLACES = 2
_MAX_SHIFT = 50


class _Lines:
    def __init__(self, text: AnalysedText):
        self.blocks = text.block_ranges
        self.folded, self.lexicon = text.words.folded, text.words.lexicon
        self.numbers = {block: number for number, block in enumerate(self.blocks)}
        self.counts = Counter(word for a, b in self.blocks for word in set(self.folded[a:b]))
        blocks = zip(text.words.block_starts, text.words.blocks, strict=True)
        self.rows = {start for start, block in blocks if block.cells}
        self.pattern, self.is_record = cache(self._pattern), cache(self._is_record)

    def words(self, block: Range) -> Sequence[str]:
        return self.folded[slice(*block)]

    def names(self, block: Range) -> set[str]:
        """Words that no other line has. Numbers recur by chance, so only a row's first counts."""
        content = list(filter(self.lexicon.is_content, self.words(block)))
        first = next((word for word in content if any(map(str.isalnum, word))), None)
        in_row = block[0] in self.rows
        unique = (word for word in content if self.counts[word] == 1)
        return {word for word in unique if word.isalpha() or (in_row and word == first)}

    def _pattern(self, block: Range) -> set[str]:
        plain = self.lexicon.function_words
        return {re.sub(r"\d+", "0", word) for word in self.words(block) if word not in plain}

    def _is_record(self, block: Range) -> bool:
        if block[1] - block[0] > _MAX_WORDS:
            return False
        number, blocks = self.numbers[block], self.blocks
        around = [
            *blocks[max(0, number - _NEIGHBOURS) : number],
            *blocks[number + 1 : number + 1 + _NEIGHBOURS],
        ]
        others = [self.pattern(own) for own in around if own[1] - own[0] <= _MAX_WORDS]
        own, enough = self.pattern(block), max(2, _MIN_SHARE * len(around))
        shared = [word for word in own if sum(word in other for other in others) >= enough]
        return len(shared) >= max(len(own) / 2, 1 + (len(own) > 1))


def sort_records(texts: Texts, hunks: list[Hunk]) -> tuple[list[Ranges], list[Hunk]]:
    """Records that took each other's place, and the hunks less those and the hopeless ones.

    A record may have a partner elsewhere only if that alone shares a word with it, and
    a reworded one only if a line of another kind stands in its place.
    """
    sides = source, target = _Lines(texts[0]), _Lines(texts[1])
    left, right = (
        {name for hunk in hunks for block in hunk[side] for name in lines.names(block)}
        for side, lines in enumerate(sides)
    )
    names, couples, rest = left & right, [], []

    def is_nameless(lines: _Lines, block: Range) -> bool:
        return lines.is_record(block) and names.isdisjoint(lines.names(block))

    for hunk in hunks:
        old, new = ([b for b in hunk[n] if is_nameless(sides[n], b)] for n in (0, 1))
        own = list(_couples(source, target, old, new))
        couples += own
        gone = [{couple[side] for couple in own} for side in (0, 1)]
        for side, nameless in enumerate((old, new)):
            if all(map(sides[1 - side].is_record, hunk[1 - side])):
                gone[side].update(nameless)
        old, new = ([block for block in hunk[n] if block not in gone[n]] for n in (0, 1))
        rest.append((old, new))
    return couples, rest


def _couples(
    source: _Lines, target: _Lines, old: list[Range], new: list[Range]
) -> Iterator[Ranges]:
    """The closest first, and none across another."""
    options = []
    surplus = len(new) - len(old)
    for i, block in enumerate(old):
        near = {i + shift + n for shift in (0, surplus) for n in range(-_MAX_SHIFT, _MAX_SHIFT + 1)}
        for j in (j for j in near if 0 <= j < len(new)):
            words = source.words(block), target.words(new[j])
            distance = Indel.normalized_distance(*words)
            if (distance <= 0.5 or len(old) == len(new) == 1) and _places(*words) <= _MAX_PLACES:
                options.append((distance, abs(i - j), i, j))
    taken: list[tuple[int, int]] = []
    for _, _, i, j in sorted(options):
        place = bisect_left(taken, (i, j))
        if all((i - a) * (j - b) > 0 for a, b in taken[max(0, place - 1) : place + 1]):
            taken.insert(place, (i, j))
    yield from ((old[i], new[j]) for i, j in taken)


def _places(old: Sequence[str], new: Sequence[str]) -> int:
    """How many stretches differ. Of two lines of one length, the words are compared in turn."""
    if len(old) == len(new):
        return sum(not same for same, _ in groupby(map(str.__eq__, old, new)))
    return sum(
        not same for same, _ in groupby(Indel.opcodes(old, new), lambda op: op.tag == "equal")
    )
