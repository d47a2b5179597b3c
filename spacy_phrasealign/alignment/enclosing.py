"""The stretches of a target that a pair of tags could enclose, and what each is worth."""

import re
import unicodedata
from collections.abc import Iterator
from heapq import nlargest
from itertools import accumulate, product
from statistics import fmean

from ..text.analysed import AnalysedText
from ..text.inline import Element
from ..text.ranges import Range
from .stretches import Evidence, Option

_SURE = 0.5
_REACH = 8  # how many words without a link an element may take in at either end
_EDGES_TRIED = 6
_GUESS = 0.2  # as a link's score: a free word between the partners of the neighbours

# `benchmarks/localisation.py fit` gives these. A word is free if it has no sure link.
WEIGHTS = {
    "inward": 2.5,
    "rival": -1.8,
    "word": -0.1,
    "word in a whole": -0.4,
    "cover": 0.4,
    "copy": 2.4,
    "constituent": 0.5,
    "whole to its end": 1.4,
    "same sign outside": 1.1,
    "other sign outside": 0.3,
    "other inside": -1.1,
    "spare inside": -1.5,
    "spare left outside": 0.3,
    "unsure inside": -0.8,
    "shared inside": -0.5,
    "neighbours linked": 0.6,
    "free before": -0.5,
    "free after": 0.5,
}

Features = dict[str, float]


class Side:
    """A text's words, which all places here count."""

    def __init__(self, text: AnalysedText):
        self.text, self.tokens = text, list(text.folded)
        self.numbers = {token: n for n, token in enumerate(self.tokens)}
        self.written = text.doc.text
        self.signs = [_sign(word) for word in text.folded.values()]
        self.sentence_bounds = {n for own in text.sentences for n in text.words.word_range(*own)}
        self.phrases = set(zip(text.tree.starts.tolist(), text.tree.ends.tolist(), strict=True))

    def words_at(self, characters: Range) -> Range:
        if not self.written[slice(*characters)].strip():
            characters = characters[0], characters[0]
        start, end = self.text.words.word_range(*self.text.tokens_at(characters))
        return (start, end) if characters[0] < characters[1] else (end, end)

    def characters(self, words: Range) -> Range:
        return self.text.characters((self.tokens[words[0]], self.tokens[words[1] - 1] + 1))

    def sign_at(self, word: int, within: Range) -> str:
        return self.signs[word] if within[0] <= word < within[1] else "edge"

    def is_spare(self, word: int) -> bool:
        folded = self.text.folded[self.tokens[word]]
        return not self.signs[word] and self.text.words.lexicon.is_spare(folded)


class Frame:
    """An element's content, or the whole text: its `old` words, and the target's `new` ones."""

    def __init__(self, evidence: Evidence, source: Side, target: Side, old: Range, place: Range):
        self.evidence, self.source, self.target = evidence, source, target
        self.old, self.characters, self.new = old, place, target.words_at(place)

    def inner(self, old: Range, place: Range) -> "Frame":
        return Frame(self.evidence, self.source, self.target, old, place)

    def partners(self, words: Range) -> dict[int, float]:
        """The frame's target words that these are linked to, each with its surest score."""
        found: dict[int, float] = {}
        for token in self.source.tokens[slice(*words)]:
            for partner, score in self.evidence.forward.get(token, {}).items():
                if self.new[0] <= (word := self.target.numbers[partner]) < self.new[1]:
                    found[word] = max(score, found.get(word, 0.0))
        return found

    def copies(self, element: Element, within: Range) -> list[Range]:
        """Where these characters of the target have the element's very text."""
        content = re.escape(self.source.written[element.start : element.end].strip())
        pattern = re.compile(rf"(?<![A-Za-zÀ-ž0-9]){content}(?![A-Za-zÀ-ž0-9])")
        return [own.span() for own in pattern.finditer(self.target.written, *within)]


class Enclosure:
    """An element that holds some, but not all, of a frame's words."""

    def __init__(self, frame: Frame, element: Element, words: Range):
        self.frame, self.element, self.words = frame, element, words
        self.source, self.target = frame.source, frame.target
        # A paragraph or a sentence goes to the end of one, whatever stands there.
        self.is_whole = element.opening.parts_words or self.source.sentence_bounds >= set(words)
        self.copy, self.inward = self._copy(), frame.partners(words)
        self.inward |= dict.fromkeys(range(*self.copy), 1.0) if self.copy else {}
        if not any(score > self._rival(word) for word, score in self.inward.items()):
            self.inward = self._guessed() | self.inward

    def options(self) -> list[Option]:
        worths = {stretch: _worth(own) for stretch, own in self.candidates()}
        floor = min(worths.values(), default=0) - 1  # any place is better than none
        return [
            Option(
                own, worth - floor, fmean(self.inward[n] for n in range(*own) if n in self.inward)
            )
            for own, worth in worths.items()
        ]

    def candidates(self) -> Iterator[tuple[Range, Features]]:
        """Around each of the surest partners, and around them all, with the best borders."""
        if not (inward := self.inward):
            return
        first = max(self.frame.new[0], min(inward) - _REACH)
        last = min(self.frame.new[1], max(inward) + 1 + _REACH)
        words = {word: self._of_word(word) for word in range(first, last)}
        sums = dict(enumerate([0.0, *accumulate(map(_worth, words.values()))], first))
        starts, ends = ({n + end: self._of_border(n + end, end) for n in words} for end in (0, 1))
        cores = nlargest(_EDGES_TRIED, inward, key=lambda word: _worth(words[word]))
        stretches = {self.copy} if self.copy else set()
        for head, tail in [*zip(cores, cores, strict=True), (min(inward), max(inward))]:
            before, after = range(first, head + 1), range(tail + 1, last + 1)
            left = nlargest(_EDGES_TRIED, before, key=lambda n: _worth(starts[n]) - sums[n])
            right = nlargest(_EDGES_TRIED, after, key=lambda n: _worth(ends[n]) + sums[n])
            stretches.update(product([head, *left], [tail + 1, *right]))
        links = [self.frame.partners((word, word + 1)).items() for word in range(*self.words)]
        for start, end in sorted(stretches):
            cover = (max((x for n, x in own if start <= n < end), default=0) for own in links)
            found = dict.fromkeys(WEIGHTS, 0.0) | {
                "cover": sum(cover),
                "copy": (start, end) == self.copy,
                "constituent": (start, end) in self.target.phrases,
            }
            for part in (starts[start], ends[end], *map(words.__getitem__, range(start, end))):
                for name, value in part.items():
                    found[name] += value
            yield (start, end), found

    def _of_word(self, word: int) -> Features:
        kind = "word in a whole" if self.is_whole else "word"
        return {"inward": self.inward.get(word, 0.0), "rival": self._rival(word), kind: 1}

    def _of_border(self, at: int, is_end: int) -> Features:
        """How a border before the target's word `at` matches the element's own."""
        source, target, own = self.source, self.target, self.words[is_end]
        places = (source, own, self.frame.old), (target, at, self.frame.new)
        inside = [side.sign_at(gap - is_end, within) for side, gap, within in places]
        outside = [side.sign_at(gap - 1 + is_end, within) for side, gap, within in places]
        if self.is_whole:
            return {"whole to its end": outside[1] == "edge" or at in target.sentence_bounds}
        inner, outer, neighbour = at - is_end, at - 1 + is_end, own - 1 + is_end
        has_spare = source.is_spare(own - is_end)
        beside = {} if outside[0] == "edge" else self.frame.partners((neighbour, neighbour + 1))
        is_free = not outside[1] and max(self.inward.get(outer, 0), self._rival(outer)) < _SURE
        return {
            "same sign outside": outside[0] == outside[1] not in ("", "edge"),
            "other sign outside": bool(outside[1]) and outside[0] != outside[1],
            "other inside": bool(inside[0]) != bool(inside[1]),
            "spare inside": target.is_spare(inner) and not has_spare,
            "spare left outside": has_spare and not outside[1] and target.is_spare(outer),
            "unsure inside": 1 - self.inward.get(inner, 0.0),
            "shared inside": self._rival(inner),
            "neighbours linked": beside.get(outer, 0.0),
            "free after" if is_end else "free before": is_free,
        }

    def _rival(self, word: int) -> float:
        """Its surest link that leaves the element."""
        links = self.frame.evidence.backward.get(self.target.tokens[word], {}).items()
        start, end = self.words
        return max((x for n, x in links if not start <= self.source.numbers[n] < end), default=0.0)

    def _copy(self) -> Range | None:
        """The words of the one place in the frame that has the element's very text."""
        places, written = (
            self.frame.copies(self.element, self.frame.characters),
            self.source.written,
        )
        content = written[self.element.start : self.element.end].strip()
        times = written.count(content, *self.source.characters(self.frame.old))
        return self.target.words_at(places[0]) if len(places) == 1 == times else None

    def _guessed(self) -> dict[int, float]:
        """Content without a partner, between the partners of the words around the element."""

        def sure_partners(word: int) -> list[int]:
            return [n for n, x in self.frame.partners((word, word + 1)).items() if x >= _SURE]

        (start, end), old, new = self.words, self.frame.old, self.frame.new
        before = next(
            filter(None, map(sure_partners, reversed(range(old[0], start)))), [new[0] - 1]
        )
        after = next(filter(None, map(sure_partners, range(end, old[1]))), [new[1]])
        return {
            word: _GUESS
            for word in range(max(before) + 1, min(after))
            if self._rival(word) < _SURE
            and not (self.target.is_spare(word) or self.target.signs[word])
        }


def _worth(features: Features) -> float:
    return sum(WEIGHTS[name] * value for name, value in features.items())


def _sign(word: str) -> str:
    """The kind of punctuation, across scripts. Nothing for a word."""
    if not all(unicodedata.category(char)[0] in "PS" for char in word):
        return ""
    if word[0] in "\"'「」『』":
        return "quote"
    return "stop" if word[0] in ".!?。…" else "," if word[0] in ",、;:" else "sign"
