"""Which words of a passage go together, once its values have been compared as values."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from ..alignment.rows import Kind
from ..forms import is_punctuation
from ..lang.lexicon import in_latin_letters
from ..lang.values import Comparison, Value, compare, compare_translated
from ..text.analysed import same_language
from ..text.ranges import Link, groups_of
from ..text.spelling import without_hyphens
from .alike import overlaps, written_alike
from .passages import Passage, Wording

Words = tuple[list[int], list[int]]  # sorted, on each side
_REACH = 10  # a value's rivals on either hand, since a line may hold thousands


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
        self._settled = [set(own) for own in passage.settled]
        self.links_at: list[dict[int, list[Link]]] = [{}, {}]
        for link, side in product(self.links, (0, 1)):
            self.links_at[side].setdefault(link[side], []).append(link)
        self._linked_words = [sorted(own) for own in self.links_at]
        self._match_broken()
        self._match_values()
        if same_language([side.text for side in self.sides]):
            self._prefer_same_words()
        self._match_linked()

    def spelt(self, words: Words) -> list[tuple[str, ...]]:
        return [tuple(self.sides[side].words[n] for n in words[side]) for side in (0, 1)]

    def slot(self, side: int, words: Sequence[int]) -> tuple[set[Link], set[Link]]:
        """The links of the nearest linked word before these words, and of the one after them."""
        at, linked, edge = self.links_at[side], self._linked_words[side], {(-1, -1)}
        start, end = bisect_left(linked, words[0]), bisect_right(linked, words[-1])
        before = set(at[linked[start - 1]]) if start else edge
        return before, set(at[linked[end]]) if end < len(linked) else edge

    def _match_broken(self) -> None:
        for side, wording in enumerate(self.sides):
            for term in wording.broken_terms():
                links = (link for word in term for link in self.links_at[side].get(word, ()))
                certain = (link for link in links if self.passage.links[link][0] == 1)
                partners = sorted({link[1 - side] for link in certain})
                words = (partners, term) if side else (term, partners)
                old, new = (
                    without_hyphens("".join(own.words[n] for n in numbers))
                    for own, numbers in zip(self.sides, words, strict=True)
                )
                if old == new and all(map(set.isdisjoint, self._settled, words)):
                    self._add(words, "same")

    def _match_values(self) -> None:
        """Equal values first, wherever they stand: those that changed places are a swap."""
        found = [
            [
                value
                for value in side.text.words.lexicon.values(side.string())
                if not (settled and {*settled} >= {*_overlapped(side, value.characters)})
            ]
            for side, settled in zip(self.sides, self.passage.settled, strict=True)
        ]
        if not same_language([side.text for side in self.sides]):
            self._match_alike(found)
        covers: list[list[list[int]]] = [[], []]
        for side, wording in enumerate(self.sides):
            for value in found[side]:
                covers[side].append(_overlapped(wording, value.characters))
                self.values[side].update(dict.fromkeys(covers[side][-1], value))
        owners = [{w: n for n, words in enumerate(own) for w in words} for own in covers]
        valued = [(i, j) for i, j in self.links if i in owners[0] and j in owners[1]]
        linked = sorted({(owners[0][i], owners[1][j]) for i, j in valued})
        judge = compare if same_language([side.text for side in self.sides]) else compare_translated
        free = [set(range(len(own))) for own in found]
        outcomes: list[Comparison] = []

        def settle(pairs: Sequence[Link], only_equal: bool = False) -> None:
            for a, b in pairs:
                outcome = a in free[0] and b in free[1] and judge(found[0][a], found[1][b])
                if outcome and not (only_equal and outcome.kind):
                    outcomes.append(outcome)
                    free[0].remove(a)
                    free[1].remove(b)

        def left_over(key_of: Callable[[Value], str] = lambda value: value.kind) -> list[Link]:
            """Those that share a key, and have about the same rank among all that have it."""
            groups: dict[str, Words] = {}
            for side in (0, 1):
                for number in sorted(free[side]):
                    if key := key_of(found[side][number]):
                        groups.setdefault(key, ([], []))[side].append(number)
            pairs = [pair for old, new in groups.values() for pair in _within_reach(old, new)]
            return sorted(pairs, key=lambda pair: (abs(pair[0] - pair[1]), pair))

        def in_one_slot(a: int, b: int) -> bool:
            slots = self.slot(0, covers[0][a]), self.slot(1, covers[1][b])
            return any(map(set.intersection, *slots))

        settle(left_over(lambda value: value.label))  # a tick in another box is no swap
        settle(linked, only_equal=True)
        settle(left_over(lambda value: str(value.fields)), only_equal=True)
        settle(left_over(), only_equal=True)
        settle(linked + [pair for pair in left_over() if in_one_slot(*pair)])
        if outcomes:
            self._add_values(outcomes)

    def _match_alike(self, values: list[list[Value]]) -> None:
        """Takes out the values that lie in what is written alike."""
        for places in list(written_alike([side.string() for side in self.sides], values)):
            old, new = map(_overlapped, self.sides, places)
            if all(map(set.isdisjoint, self._settled, (old, new))):
                self._add((old, new), "same")
                for own, place in zip(values, places, strict=True):
                    own[:] = [value for value in own if not overlaps(value, place)]

    def _add_values(self, outcomes: list[Comparison]) -> None:
        """Values that share a token, as those of "5–10" do, make one match."""
        left, right = (list(self._words_of(outcomes, side)) for side in (0, 1))
        links = (link for own in zip(left, right, strict=True) for link in product(*own))
        changed = {i: o.kind for o, old in zip(outcomes, left, strict=True) if o.kind for i in old}
        for old, new in groups_of(links):
            self._add((list(old), list(new)), next(filter(None, map(changed.get, old)), "same"))

    def _words_of(self, outcomes: list[Comparison], side: int) -> Iterator[list[int]]:
        """What else an equal value's token holds, as "3a" does, is yet to be compared."""
        own = self.sides[side]
        read = {place for outcome in outcomes for place in range(*outcome.characters[side])}

        def is_partial(word: int) -> bool:
            characters = enumerate(own.written[word], own.starts[word])
            return not all(place in read or is_silent(char) for place, char in characters)

        for kind, characters in outcomes:
            free = (n for n in _overlapped(own, characters[side]) if n not in self._settled[side])
            yield [n for n in free if kind or not is_partial(n)]

    def _add(self, words: Words, state: Literal["same", "other"] | Kind) -> None:
        self.matches.append(Match(words, state))
        for settled, own in zip(self._settled, words, strict=True):
            settled.update(own)

    def _is_open(self, i: int, j: int) -> bool:
        return i not in self._settled[0] and j not in self._settled[1]

    def _prefer_same_words(self) -> None:
        """A word that both sides have moved, whatever stands in its old place."""
        old, new = (side.words for side in self.sides)
        same = [(i, j) for i, j in self.links if old[i] == new[j]]
        for i, j in sorted(same, key=lambda link: (-self.passage.links[link][0], link)):
            if self._is_open(i, j):
                self._add(([i], [j]), "same")
        replaced = {(old[i], new[j]) for i, j in self.links.difference(same)}
        exchanged = {a for a, b in replaced if (b, a) in replaced}
        seen = [list(map(in_latin_letters, side.written)) for side in self.sides]
        free: dict[str, list[int]] = {}
        for j, word in enumerate(new):
            if j not in self._settled[1] and (self.lexicon.is_content(word) or word in exchanged):
                free.setdefault(seen[1][j], []).append(j)
        for i, word in enumerate(seen[0]):
            if i not in self._settled[0] and free.get(word):
                j = free[word].pop(0)
                self._add(([i], [j]), "same" if old[i] == new[j] else "name")  # by a look-alike

    def _match_linked(self) -> None:
        old, new = (side.words for side in self.sides)
        telling = [(i, j) for i, j in self.links if not (is_silent(old[i]) or is_silent(new[j]))]
        for left, right in groups_of(link for link in telling if self._is_open(*link)):
            self._add((list(left), list(right)), "other")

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


def _within_reach(old: list[int], new: list[int]) -> Iterator[Link]:
    return ((a, b) for n, a in enumerate(old) for b in new[max(0, n - _REACH) : n + _REACH + 1])


def _overlapped(side: Wording, characters: tuple[int, int]) -> list[int]:
    first = max(0, bisect_right(side.starts, characters[0]) - 1)
    first += characters[0] >= side.starts[first] + len(side.written[first])
    return list(range(first, bisect_left(side.starts, characters[1])))
