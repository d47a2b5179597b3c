"""Find the sentences of a text that bear on some words, by their stems and senses alone."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .analysed import AnalysedText
from .layout import LINE_BREAK
from .notation import CLOSE, OPEN
from .ranges import Range
from .tables import Row, tables_of

_LOOSE_MATCH = 0.5
_PREFIX = 5
_PAIR_WEIGHT = 0.25
# A word that was found still counts a little, since it may stand in several statements.
_LEFT_OF_FOUND = 0.3
_LEAST_GAIN, _LEAST_NEW = 0.06, 0.1  # as shares of all the words' weight
_MAX_LABEL_WORDS = 6
_STRUCK_OUT = re.compile(f"{OPEN}struck out: [^{CLOSE}]*{CLOSE}")
_NEIGHBOURS = {-1: 0.3, 1: 0.2, -2: 0.08, 2: 0.06}


class Found(NamedTuple):
    """Numbers of parts.

    best: those that each bring words of their own, the one with most first.
    passage: in order, those with the others that are worth reading, such as their neighbours.
    """

    best: list[int]
    passage: list[int]


def parts_of(text: AnalysedText, words: Range) -> list[Range]:
    """In words: the sentences, a very long one in windows."""
    bounds, (start, end) = text.words.segment_bounds, words
    inner = [bounds[n] for n in text.words.segments_in([words]) if start < bounds[n]]
    return list(pairwise([start, *inner, end])) if start < end else []


def struck_tokens(text: AnalysedText) -> set[int]:
    """What a text has struck out backs nothing."""
    places = (text.tokens_at(match.span()) for match in _STRUCK_OUT.finditer(text.doc.text))
    return {token for place in places for token in text.words_in(place)}


class Search:
    """`leads` has, for each part, the words that say whose it is or what it is about.

    Those are its heading, its table's header and its speaker, as in "Ann: ...".
    """

    def __init__(self, text: AnalysedText, parts: Sequence[Range] = ()):
        self.text, self.lexicon = text, text.words.lexicon
        self._struck = struck_tokens(text)
        self.parts = parts or [
            own
            for own in parts_of(text, text.word_range)
            if text.words.block_at(own[0]).kind not in ("rule", "fence")
        ]
        self.leads = list(self._leads())
        self.sizes = np.array([end - start for start, end in self.parts], int)
        self._holders: defaultdict[Hashable, list[int]] = defaultdict(list)
        for number in range(len(self.parts)):
            own = [text.words.folded[position] for position in self.positions([number])]
            keys: set[Hashable] = set(pairwise(map(self.key, own)))
            for word in set(own):
                keys.add(self.key(word))
                if self.lexicon.is_content(word):
                    keys.update(self.lexicon.senses(word).own, [(word[:_PREFIX],)])
            for key in keys:
                self._holders[key].append(number)

    def key(self, word: str) -> str:
        number = self.lexicon.number(word)
        return self.lexicon.lemma(word) if number is None else str(number)

    def has(self, key: Hashable) -> bool:
        """For a word's key, a pair of them, or a sense."""
        return key in self._holders

    def find(self, words: Sequence[str], size: int, size_if_close: int) -> Found:
        """The passage has about `size` words, or fewer if one part has most of these."""
        matches, weights = self._matches(words)
        if not (len(weights) and self.parts):
            return Found([], list(range(len(self.parts)))[:1])
        left, unseen = weights.copy(), weights.copy()
        length_cost = (1 + self.sizes / 40) ** 0.4
        best: list[int] = []
        chosen: list[int] = []
        near = np.zeros(len(self.parts))
        while True:
            gains = left @ matches / length_cost
            gains[chosen] = -1
            number = int((gains * (1 + near)).argmax())
            spent = self.sizes[[*chosen, number]].sum()
            if chosen and (gains[number] < _LEAST_GAIN or spent > 0.75 * size):
                break
            if not chosen and weights @ matches[:, number] > 0.75:
                size = size_if_close
            if unseen @ matches[:, number] > (_LEAST_NEW if best else 0):
                best.append(number)
            for step, share in _NEIGHBOURS.items():
                if 0 <= number + step < len(near):
                    near[number + step] += share / (1 + len(chosen) / 2)
            chosen.append(number)
            left *= 1 - (1 - _LEFT_OF_FOUND) * matches[:, number]
            unseen *= 1 - matches[:, number]
        worth = near + 2 * left @ matches / length_cost
        room = size - self.sizes[chosen].sum()
        for number in np.argsort(-worth, kind="stable")[:30].tolist():
            if number not in chosen and self.sizes[number] <= room and worth[number] > 0:
                chosen.append(number)
                room -= self.sizes[number]
        return Found(best, sorted(chosen))

    def positions(self, numbers: Sequence[int]) -> list[int]:
        """The words of these parts and their leads, in order."""
        ranges = (own for n in numbers for own in (*self.leads[n], self.parts[n]))
        wanted, tokens = {n for own in ranges for n in range(*own)}, self.text.words.tokens
        return [n for n in sorted(wanted) if tokens[n] not in self._struck]

    def as_read(self, numbers: Sequence[int]) -> list[int]:
        """Their `positions`, but with each cell of a table after the header of its column."""
        instead: dict[int, list[int]] = {}
        for header, row in filter(None, (self._rows.get(self.parts[n]) for n in numbers)):
            instead |= {n: [] for own in (header, row) for n in range(*own.words)}
            for column, cells in enumerate(zip(header.cells, row.cells, strict=True)):
                ranges = (*cells, row.border(column)) if range(*cells[1]) else ()
                instead[row.words[0]] += [n for own in ranges for n in range(*own)]
        found = (own for n in self.positions(numbers) for own in instead.get(n, [n]))
        return [n for n in found if self.text.words.tokens[n] not in self._struck]

    @cached_property
    def _rows(self) -> dict[Range, tuple[Row, Row]]:
        """Each with its table's header."""
        return {row.words: (table[0], row) for table in tables_of(self.text) for row in table[1:]}

    def _matches(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """(terms, parts), and each term's weight. A term is a content word, or two in a row."""
        content = {self.key(word): word for word in filter(self.lexicon.is_content, words)}
        pairs = [own for own in dict.fromkeys(pairwise(map(self.key, words))) if self.has(own)]
        matches = np.zeros((len(content) + len(pairs), len(self.parts)))
        for row, word in zip(matches, content.values(), strict=False):
            senses = self.lexicon.senses(word)
            for key in (*senses.own, *senses.near, *senses.opposite, (word[:_PREFIX],)):
                row[self._holders.get(key, [])] = _LOOSE_MATCH
        for row, term in zip(matches, [*content, *pairs], strict=True):
            row[self._holders.get(term, [])] = 1
        weights = np.log(1 + (len(self.parts) + 2) / ((matches**2).sum(1) + 1))
        weights[len(content) :] *= _PAIR_WEIGHT
        return matches, weights / (weights.sum() or 1)

    def _leads(self) -> Iterator[list[Range]]:
        words, doc = self.text.words, self.text.doc
        heading: list[Range] = []
        header: list[Range] = []
        speaker: list[Range] = []
        for start, end in self.parts:
            block, token = words.block_at(start), int(words.tokens[start])
            gap = doc[int(words.tokens[start - 1]) + 1 : token].text if start else "\n"
            if LINE_BREAK.search(gap):
                opening = words.forms[start : min(end, start + _MAX_LABEL_WORDS + 1)]
                speaker = [(start, start + opening.index(":") + 1)] if ":" in opening else []
            if block.kind == "heading":
                heading = [(start, end)]
            if block.kind != "rule" and not block.row:
                header = [(start, end)] if block.cells else []
            yield (heading if block.headings else []) + header + speaker
