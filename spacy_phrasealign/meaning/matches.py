"""Which words of a passage go together, once its values have been compared as values."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from ..alignment.rows import Kind
from ..forms import is_punctuation
from ..lang.values import Comparison, Value, compare, compare_translated
from ..text.analysed import same_language
from ..text.ranges import Link
from ..text.spelling import without_hyphens
from .passages import Passage, Wording

Words = tuple[list[int], list[int]]  # sorted, on each side


class Match(NamedTuple):
    """`state` is the kind of change for values that differ."""

    words: Words
    state: Literal["same", "other"] | Kind


class Matching:
    """`matches` never share a word. `values` are each side's, by the words that they cover."""

    def __init__(self, passage: Passage):
        self.passage, self.sides = passage, passage.sides
        self.lexicon = self.sides[0].text.words.lexicon
        self.links = set(passage.links)
        self.values: list[dict[int, Value]] = [{}, {}]
        self.matches: list[Match] = []
        self._settled: list[set[int]] = [set(), set()]
        self._match_broken()
        self._match_values()
        if same_language([side.text for side in self.sides]):
            self._prefer_same_words()
        self._match_linked()

    def spelt(self, words: Words) -> list[tuple[str, ...]]:
        return [tuple(self.sides[side].words[n] for n in words[side]) for side in (0, 1)]

    def slot(self, side: int, words: Sequence[int]) -> tuple[set[Link], set[Link]]:
        """The links of the nearest linked word before these words, and of the one after them."""
        before = [link for link in self.passage.links if link[side] < words[0]]
        after = [link for link in self.passage.links if link[side] > words[-1]]
        last = max((link[side] for link in before), default=-1)
        first = min((link[side] for link in after), default=-1)
        return (
            {link for link in before if link[side] == last} or {(-1, -1)},
            {link for link in after if link[side] == first} or {(-1, -1)},
        )

    def _match_broken(self) -> None:
        for side, wording in enumerate(self.sides):
            for term in wording.broken_terms():
                certain = (link for link, (score, _) in self.passage.links.items() if score == 1)
                partners = sorted({link[1 - side] for link in certain if link[side] in term})
                words = (partners, term) if side else (term, partners)
                old, new = (
                    without_hyphens("".join(own.words[n] for n in numbers))
                    for own, numbers in zip(self.sides, words, strict=True)
                )
                if old == new and all(map(set.isdisjoint, self._settled, words)):
                    self._add(words, "same")

    def _match_values(self) -> None:
        """Equal values first, wherever they stand: those that changed places are a swap."""
        found = [side.text.words.lexicon.values(side.string()) for side in self.sides]
        covers = [
            [_overlapped(s, v.characters) for v in own]
            for s, own in zip(self.sides, found, strict=True)
        ]
        for side in (0, 1):
            for value, words in zip(found[side], covers[side], strict=True):
                self.values[side].update(dict.fromkeys(words, value))
        if not all(found):
            return
        owners = [{w: n for n, words in enumerate(own) for w in words} for own in covers]
        valued = [(i, j) for i, j in self.links if i in owners[0] and j in owners[1]]
        linked = sorted({(owners[0][i], owners[1][j]) for i, j in valued})
        judge = compare if same_language([side.text for side in self.sides]) else compare_translated
        free = [set(range(len(own))) for own in found]

        def settle(pairs: Sequence[Link], wanted: Callable[[Comparison], bool]) -> None:
            for a, b in pairs:
                outcome = a in free[0] and b in free[1] and judge(found[0][a], found[1][b])
                if outcome and wanted(outcome):
                    self._add_values(outcome)
                    free[0].remove(a)
                    free[1].remove(b)

        def left_over() -> list[Link]:
            pairs = [(a, b) for a in free[0] for b in free[1]]
            return sorted(pairs, key=lambda pair: (abs(pair[0] - pair[1]), pair))

        def in_one_slot(a: int, b: int) -> bool:
            return any(
                map(set.intersection, self.slot(0, covers[0][a]), self.slot(1, covers[1][b]))
            )

        settle(linked, lambda outcome: not outcome.kind)
        settle(left_over(), lambda outcome: not outcome.kind)
        settle(linked + [pair for pair in left_over() if in_one_slot(*pair)], lambda _: True)

    def _add_values(self, outcome: Comparison) -> None:
        old, new = (self._words_of(outcome, side) for side in (0, 1))
        if old and new:
            self._add((old, new), outcome.kind or "same")
            self.links = {(i, j) for i, j in self.links if i not in old and j not in new}

    def _words_of(self, outcome: Comparison, side: int) -> list[int]:
        """What else an equal value's token holds, as "3a" does, is yet to be compared."""
        own, (start, end) = self.sides[side], outcome.characters[side]
        free = (n for n in _overlapped(own, (start, end)) if n not in self._settled[side])
        return [
            n
            for n in free
            if outcome.kind or len(own.written[n].rstrip(".")) <= end - own.starts[n]
        ]

    def _add(self, words: Words, state: Literal["same", "other"] | Kind) -> None:
        self.matches.append(Match(words, state))
        for settled, own in zip(self._settled, words, strict=True):
            settled.update(own)

    def _prefer_same_words(self) -> None:
        """A word that both sides have moved, whatever stands in its old place."""
        old, new = (side.words for side in self.sides)
        same = [(i, j) for i, j in self.links if old[i] == new[j]]
        for i, j in sorted(same, key=lambda link: (-self.passage.links[link][0], link)):
            if i not in self._settled[0] and j not in self._settled[1]:
                self._add(([i], [j]), "same")
        replaced = {(old[i], new[j]) for i, j in self.links.difference(same)}
        exchanged = {a for a, b in replaced if (b, a) in replaced}
        free: dict[str, list[int]] = {}
        for j, word in enumerate(new):
            if j not in self._settled[1] and (self.lexicon.is_content(word) or word in exchanged):
                free.setdefault(word, []).append(j)
        for i, word in enumerate(old):
            if i not in self._settled[0] and free.get(word):
                self._add(([i], [free[word].pop(0)]), "same")

    def _match_linked(self) -> None:
        groups: list[tuple[set[int], set[int]]] = []
        for i, j in sorted(self.links):
            words = self.sides[0].words[i], self.sides[1].words[j]
            if i in self._settled[0] or j in self._settled[1] or any(map(is_silent, words)):
                continue
            joined = [group for group in groups if i in group[0] or j in group[1]]
            groups = [group for group in groups if group not in joined]
            groups.append(({i}.union(*(g[0] for g in joined)), {j}.union(*(g[1] for g in joined))))
        for old, new in groups:
            self._add((sorted(old), sorted(new)), "other")

    def gaps(self, side: int) -> Iterator[list[int]]:
        """The runs of words in no match, without the punctuation at their ends."""
        words, run = self.sides[side].words, []
        for number in range(len(words) + 1):
            if number < len(words) and number not in self._settled[side]:
                run.append(number)
            elif run:
                if telling := [word for word in run if not is_silent(words[word])]:
                    yield list(range(telling[0], telling[-1] + 1))
                run = []


def is_silent(word: str) -> bool:
    """Punctuation that only shapes the text."""
    return word not in ("%", "&", "?", "‰", "§", "#", "@") and (is_punctuation(word) or word == "|")


def _overlapped(side: Wording, characters: tuple[int, int]) -> list[int]:
    first = max(0, bisect_right(side.starts, characters[0]) - 1)
    first += characters[0] >= side.starts[first] + len(side.written[first])
    return list(range(first, bisect_left(side.starts, characters[1])))
