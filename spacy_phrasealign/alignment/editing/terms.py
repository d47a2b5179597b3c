"""A pair of texts as edits see it: terms, and the links between them, in one fixed order."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import pairwise
from math import log1p

from ...text.analysed import AnalysedText, canonical_order, same_language
from ...text.ranges import Link, Range, Ranges
from ...text.spelling import same_spelling
from ...text.tables import tables_of
from ..relation import Relations
from ..rows import Relation

_LABELS = ("N", "V", "P", "S")  # by their first letter


class Syntax:
    """`labels` are those of the sentence's nodes, by their terms."""

    def __init__(self, sentence: Range, labels: Mapping[Range, str]):
        self._labels = {sentence: "S", **labels}
        self._nodes = sorted(self._labels, key=lambda node: node[1] - node[0])
        self._phrases = [(start, end) for start, end in self._nodes if end - start > 1]

    def label_across(self, place: int) -> str:
        """Of the smallest phrase that holds the terms before and after a place."""
        return self._labels[self._above(place - 1, place + 1)]

    def of_range(self, start: int, end: int) -> list[float]:
        phrases, above = self._phrases, self._above(start, end)
        crossing = [(a, b) for a, b in phrases if a < start < b < end or start < a < end < b]
        inner = sum(start < a < end or start < b < end for a, b in phrases)
        return [
            end - start > 1 and (start, end) in self._labels,
            log1p(len(crossing)),
            log1p(inner),
            end - start > 1 and not inner,
            (end - start) / (above[1] - above[0]) * (end - start > 1),
            *(kind * (end - start > 1) for kind in self._kind(above)),
        ]

    def of_border(self, inner: int, step: int) -> list[float]:
        """Of the place between a term and its neighbour before (-1) or after (1)."""
        place = inner + (step > 0)
        across = self._above(place - 1, place + 1)
        return [
            log1p(sum(start == place for start, _ in self._phrases)),
            log1p(sum(end == place for _, end in self._phrases)),
            *self._kind(self._above(inner, inner + 1)),
            *self._kind(across),
        ]

    def _above(self, start: int, end: int) -> Range:
        return next(((a, b) for a, b in self._nodes if a <= start and end <= b), self._nodes[-1])

    def _kind(self, node: Range) -> list[float]:
        return [self._labels[node][0] == letter for letter in _LABELS]


class Terms:
    """The words of a text as people count them, numbered from 0. No edit cuts one."""

    def __init__(self, text: AnalysedText):
        words = text.words
        bounds = words.term_bounds(*text.word_range)
        self.text, self.parts = text, list(pairwise(bounds))
        self.spellings = [words.spelling(a, b) for a, b in self.parts]
        self.is_content = list(map(words.lexicon.is_content, self.spellings))
        tokens = words.tokens.tolist()
        self.starts = [tokens[a] for a, _ in self.parts]
        self.ends = [tokens[b - 1] + 1 for _, b in self.parts]
        # A parser's sentence may run over several lines of a list.
        cuts = {bisect_left(bounds, word) for word in (*words.sentence_bounds, *words.block_starts)}
        cells = [cell for table in tables_of(text) for row in table for cell in row.cells]
        cuts.update(bisect_left(bounds, word) for cell in cells for word in cell)
        self.in_cells = {bisect_left(bounds, word) for cell in cells for word in range(*cell)}
        inner = sorted(cut for cut in cuts if 0 < cut < len(self))
        self.sentences = [own for own in pairwise([0, *inner, len(self)]) for _ in range(*own)]
        self._syntax: dict[Range, Syntax] = {}

    def __len__(self) -> int:
        return len(self.parts)

    def at(self, token: int) -> int:
        return bisect_right(self.starts, token) - 1

    def covering(self, tokens: Range) -> Range:
        start, end = tokens
        first = bisect_right(self.ends, start)
        return first, bisect_left(self.starts, end) if start < end else first

    def tokens(self, terms: Range) -> Range:
        return self.starts[terms[0]], self.ends[terms[1] - 1]

    def syntax(self, term: int) -> Syntax:
        """Of the term's sentence. No other sentence needs a tree for it."""
        if (sentence := self.sentences[term]) not in self._syntax:
            nodes = self.text.nodes_in(self.tokens(sentence))
            labels = {self.covering((start, end)): label for start, end, label in nodes if label}
            self._syntax[sentence] = Syntax(sentence, labels)
        return self._syntax[sentence]

    def written(self, term: int) -> str:
        return "".join(self.text.words.forms[slice(*self.parts[term])]).replace("-", "")


class TermPair:
    """Its `sides` are in the canonical order."""

    def __init__(self, relations: Relations):
        index = relations.index
        self.order = canonical_order(*index.texts)
        self.relations, self.one_language = relations, same_language(index.texts)
        self.sides = tuple(map(Terms, index.texts[self.order]))
        self.links: dict[Link, float] = {}
        self.partners: tuple[dict[int, list[int]], ...] = {}, {}
        for (i, j), score in sorted(([*row.tokens][self.order], row.score) for row in index.links):
            link = self.sides[0].at(i), self.sides[1].at(j)
            self.links[link] = max(score, self.links.get(link, 0.0))
        for i, j in self.links:
            self.partners[0].setdefault(i, []).append(j)
            self.partners[1].setdefault(j, []).append(i)

    def same(self, i: int, j: int) -> bool:
        source, target = self.sides
        inside = 0 <= i < len(source) and 0 <= j < len(target)
        if inside and not self.one_language:
            ranges = [source.tokens((i, i + 1)), target.tokens((j, j + 1))][self.order]
            return self.relations.index.same_words(ranges)
        return inside and same_spelling(source.spellings[i], target.spellings[j])

    def covering(self, tokens: Ranges) -> Ranges:
        """From tokens of the source and the target to terms of the two sides."""
        first, second = map(Terms.covering, self.sides, list(tokens)[self.order])
        return first, second

    def labels_before(self, ranges: Ranges) -> set[str]:
        """The phrases that join these terms to the ones before, on each side."""
        return {
            terms.syntax(start).label_across(start) if terms.sentences[start][0] < start else "S"
            for terms, (start, _) in zip(self.sides, ranges, strict=True)
        }

    def relation(self, ranges: Ranges) -> Relation:
        return self.relations.of(list(map(Terms.tokens, self.sides, ranges))[self.order])
