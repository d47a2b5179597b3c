"""A pair of texts as edits see it: terms, and the links between them, in one fixed order."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from ...words import same_spelling
from ..analysed import AnalysedText, same_language
from ..relation import Relations
from ..rows import Link, Range, Ranges, Relation
from .syntax import Syntax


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
    """Side 0 is the text that sorts first, so that even ties mirror when the texts are swapped."""

    def __init__(self, relations: Relations):
        index = relations.index
        source, target = map(Terms, index.texts)
        forward = sorted((link.tokens, link.score) for link in index.links)
        backward = sorted((tokens[::-1], score) for tokens, score in forward)
        swapped = (source.spellings, forward) > (target.spellings, backward)
        self.order = slice(None, None, -1 if swapped else 1)
        self.relations, self.one_language = relations, same_language(index.texts)
        self.sides = (target, source) if swapped else (source, target)
        self.links: dict[Link, float] = {}
        self.partners: tuple[dict[int, list[int]], ...] = {}, {}
        for (i, j), score in backward if swapped else forward:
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
