"""What speaks for two sentences being versions of each other: a row for each, and one for both."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from itertools import pairwise
from math import log, log1p
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Indel, LCSseq

from ..text.analysed import AnalysedText, Texts, same_language
from ..text.ranges import Link

Couples = Mapping[Link, Mapping[Link, float]]  # for two sentences, their links with the scores


class _Sentence:
    """A word's weight falls with the sentences that have it, so the parties count for little."""

    def __init__(self, text: AnalysedText, number: int, spread: Counter[str]):
        words = text.words
        start, end = words.unnumbered(words.word_range(*text.sentences[number]))
        self.block = words.block_at(start)
        self.tokens, folded = words.tokens[start:end].tolist(), words.folded[start:end]
        self.pattern = [re.sub(r"\d+", "0", word) for word in folded]
        content = list(filter(text.is_content, self.tokens)) or self.tokens
        self.weights = {token: 1 / (1 + log(spread[text.folded[token]])) for token in content}
        self.lemmas = {token: words.lexicon.lemma(text.folded[token]) for token in content}

    def share(self, held: Mapping[int, float]) -> float:
        weights = self.weights
        return sum(held.get(token, 0) * weights[token] for token in weights) / sum(weights.values())


class Comparison:
    """`copied`: the couples of sentences that were set aside as unchanged."""

    def __init__(self, texts: Texts, couples: Couples, copied: Collection[Link]):
        self.texts, self.couples = texts, couples
        left, right = (
            Counter(w for own in t.sentences for w in {t.folded[i] for i in t.words_in(own)})
            for t in texts
        )
        spread = left | right
        self.sentence = cache(lambda side, number: _Sentence(texts[side], number, spread))
        # For each sentence and each of its partners, how surely each of its words is linked there.
        self.held: dict[Link, dict[int, dict[int, float]]] = {}
        for couple, links in couples.items():
            for side in (0, 1):
                own = self.held.setdefault((side, couple[side]), {}).setdefault(
                    couple[1 - side], {}
                )
                for link, score in links.items():
                    own[link[side]] = max(own.get(link[side], 0), self._is_same(link) or score)
        ends = (-1, -1), (len(texts[0].sentences), len(texts[1].sentences))
        self.strength = dict.fromkeys([*copied, *ends], 1.0)
        self.strength |= {own: fmean(self._cover(side, own) for side in (0, 1)) for own in couples}
        best = {(side, own[side]): 1.0 for own in copied for side in (0, 1)}
        for couple in couples:
            for side in (0, 1):
                key = side, couple[side]
                best[key] = max(best.get(key, 0), self._overlap(side, couple))
        # In a text that was rewritten throughout, less is to be expected of any one sentence.
        self.kept = (sum(best.values()) + 4) / (len(best) + 4), fmean(best.values()), bool(copied)

    def features(self) -> tuple[np.ndarray, np.ndarray]:
        own = [[self._own(side, couple) for side in (0, 1)] for couple in self.couples]
        return np.array(own, np.float32), np.array(
            list(map(self._shared, self.couples)), np.float32
        )

    def words_linked(self, side: int, couple: Link) -> float:
        held = self.held[side, couple[side]][couple[1 - side]]
        return sum(held.get(token, 0) for token in self.sentence(side, couple[side]).weights)

    def _is_same(self, link: Link) -> bool:
        return self.texts[0].folded[link[0]] == self.texts[1].folded[link[1]]

    def _cover(self, side: int, couple: Link) -> float:
        held = self.held[side, couple[side]][couple[1 - side]]
        return self.sentence(side, couple[side]).share(held)

    def _overlap(self, side: int, couple: Link) -> float:
        if not same_language(self.texts):
            return self._cover(side, couple)
        own, other = (self.sentence(n, couple[n]) for n in (side, 1 - side))
        lemmas = set(other.lemmas.values())
        return own.share({token: lemma in lemmas for token, lemma in own.lemmas.items()})

    def _beside(self, couple: Link, step: int) -> float:
        """How well the sentences before (-1) or after (1) correspond, give or take one."""
        near = ((couple[0] + i * step, couple[1] + j * step) for i, j in ((1, 1), (1, 2), (2, 1)))
        return max(self.strength.get(own, 0) for own in near)

    def _own(self, side: int, couple: Link) -> list[float]:
        sentence, partners = self.sentence(side, couple[side]), self.held[side, couple[side]]
        held, partner = partners[couple[1 - side]], couple[1 - side]
        cover, overlap = self._cover(side, couple), self._overlap(side, couple)
        rivals = {n: sentence.share(own) for n, own in partners.items() if n != partner}
        weight, words = sum(sentence.weights.values()), self.words_linked(side, couple)
        # Between unrelated words, the scorer tends to tie all that is left to a single word.
        fans = Counter(link[1 - side] for link in self.couples[couple])
        singly = {own[side]: held[own[side]] / fans[own[1 - side]] for own in self.couples[couple]}
        return [
            sentence.share(singly), cover, overlap, log1p(cover * weight), log1p(overlap * weight),
            log1p(weight), words / len(sentence.weights), log1p(words), log(len(sentence.tokens)),
            sum(token in held for token in sentence.tokens) / len(sentence.tokens),
            len(held) / (max(held) - min(held) + 2),
            max(rivals.values(), default=0), min(sum(rivals.values()), 1),
            max(rivals.get(partner + step, 0) for step in (-1, 1)),
        ]  # fmt: skip

    def _shared(self, couple: Link) -> list[float]:
        (old, new), links = map(self.sentence, (0, 1), couple), self.couples[couple]
        common, sizes = (
            LCSseq.similarity(old.pattern, new.pattern),
            map(len, (old.tokens, new.tokens)),
        )
        steps = [(k - i, m - j) for (i, j), (k, m) in pairwise(sorted(links))]
        before, after = (self._beside(couple, step) for step in (-1, 1))
        in_both, in_either = ({*old.pattern} & {*new.pattern}), ({*old.pattern} | {*new.pattern})
        return [
            Indel.normalized_similarity(old.pattern, new.pattern), common / min(sizes),
            Indel.normalized_similarity(" ".join(old.pattern), " ".join(new.pattern)),
            fmean(links.values()), fmean(map(self._is_same, links)),
            steps.count((1, 1)) / len(links), sum(down < 0 for _, down in steps) / len(links),
            min(before, after), max(before, after), *self.kept,
            old.block.kind == new.block.kind, bool(old.block.cells and new.block.cells),
            len(in_both) / len(in_either), same_language(self.texts),
        ]  # fmt: skip
