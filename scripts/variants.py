"""Rewrite labelled pairs to look like the text that users bring, keeping their links true."""

import random
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, product, takewhile

from spacy.lang.en import English

from spacy_phrasealign.corpora.gold import GoldPair, GoldText
from spacy_phrasealign.lang import ENGLISH

_NO_SPACE_BEFORE = frozenset(". , ; : ! ? ) ] % - 's 're 've 'd 'll 'm n't ''".split())
_NO_SPACE_AFTER = frozenset("( [ $ - ``".split())
LAYOUTS = ("straight", "crossed", "first only", "second only")
_AUXILIARIES = frozenset("is are was were will would has have had can should".split())
_PHRASE_OPENERS = frozenset(", in on at with for from during after which who when by".split())


class Variants:
    def __init__(self, seed: int):
        self._rng = random.Random(seed)
        self._tokenizer = English().tokenizer
        self._contrasts_used: Counter[str] = Counter()

    def __call__(self, pair: GoldPair) -> GoldPair:
        steps = [
            (0.3, self._crop),
            (0.25, self._drop_phrase),
            (0.5, self._split_sentence),
            (0.6, self._contrast),
            (0.35, self._misspell),
        ]
        for chance, step in steps:
            if self._rng.random() < chance:
                pair = step(pair.mirrored() if self._rng.random() < 0.5 else pair)
        return self._natural(pair)

    def _crop(self, pair: GoldPair) -> GoldPair:
        """A short stretch and its counterpart: the corpora have few short texts."""
        start = self._rng.randrange(max(1, len(pair.target.words) - 3))
        end = start + self._rng.randint(3, 10)
        partners = [i for i, j in pair.links if start <= j < end]
        if len(partners) < 2 or max(partners) - min(partners) > 12:
            return pair
        stop = ["."] * (self._rng.random() < 0.5)
        for first, last in ((start, end), (min(partners), max(partners) + 1)):
            kept = [[w] * (first <= n < last) for n, w in enumerate(pair.target.words)]
            pair = _rewritten(pair, kept).mirrored()
        if stop and all(text.words[-1].isalnum() for text in (pair.source, pair.target)):
            pair.links[len(pair.source.words), len(pair.target.words)] = "sure"
            pair.source, pair.target = (
                GoldText(t.words + stop) for t in (pair.source, pair.target)
            )
        return pair

    def _drop_phrase(self, pair: GoldPair) -> GoldPair:
        words = pair.target.words
        cuts = [n for n, word in enumerate(words) if word in _PHRASE_OPENERS] + [len(words) - 1]
        spans = [(a, b) for a, b in product(cuts, cuts) if a > 2 and 2 <= b - a <= len(words) / 2]
        if not spans:
            return pair
        start, end = self._rng.choice(spans)
        return _rewritten(pair, [[w] * (not start <= n < end) for n, w in enumerate(words)])

    def _split_sentence(self, pair: GoldPair) -> GoldPair:
        words = pair.target.words
        for n in range(4, len(words) - 5):
            if words[n] == "," and words[n + 1] in ("and", "but", "while"):
                links = {link: label for link, label in pair.links.items() if link[1] != n}
                pieces = [[word] for word in words]
                pieces[n : n + 2] = [["."], []]
                return _rewritten(replace(pair, links=links), pieces)
        return pair

    def _contrast(self, pair: GoldPair) -> GoldPair:
        """Turn a word into its opposite, or a number into another. The link becomes related."""
        words = list(pair.target.words)
        fan_out = Counter(i for i, _ in pair.links), Counter(j for _, j in pair.links)
        options = [
            (i, j, "0" if word.isdecimal() else word)
            for i, j in sorted(pair.links)
            for word in [words[j].lower()]
            if fan_out[0][i] == fan_out[1][j] == 1
            and ENGLISH.is_content(word)
            and (ENGLISH.contrasts(word) or ENGLISH.number(word) is not None)
        ]
        if not options:
            return pair
        i, j, word = min(options, key=lambda option: self._contrasts_used[option[2]])
        self._contrasts_used[word] += 1
        if ENGLISH.contrasts(word):
            words[j] = self._rng.choice(sorted(ENGLISH.contrasts(word)))
        else:
            value = int(ENGLISH.number(words[j].lower()) or 0)
            words[j] = str(value + self._rng.randint(1, max(3, min(value, 20))))
        return replace(pair, target=GoldText(words), links=pair.links | {(i, j): "related"})

    def _misspell(self, pair: GoldPair) -> GoldPair:
        words = list(pair.target.words)
        long_words = [n for n, word in enumerate(words) if len(word) > 4 and word.isalpha()]
        for n in self._rng.sample(long_words, min(2, len(long_words))):
            word, k = words[n], self._rng.randrange(1, len(words[n]) - 1)
            typos = ("", word[k] * 2, self._rng.choice(string.ascii_lowercase))
            options = [word[:k] + typo + word[k + 1 :] for typo in typos]
            words[n] = self._rng.choice(
                [*options, word[:k] + word[k + 1] + word[k] + word[k + 2 :]]
            )
        return replace(pair, target=GoldText(words))

    def _natural(self, pair: GoldPair) -> GoldPair:
        """Capitals, ordinary spacing, and spaCy's tokens."""
        before = pair.source.words, pair.target.words
        pieces = [[[t.text for t in self._tokenizer(word)] for word in side] for side in before]
        starts = [_starts(side) for side in pieces]
        links: dict[tuple[int, int], str] = {}
        for (i, j), label in pair.links.items():
            left, right = (range(at[n], at[n + 1]) for at, n in zip(starts, (i, j), strict=True))
            cells = (
                zip(left, right, strict=True) if len(left) == len(right) else product(left, right)
            )
            links |= dict.fromkeys(cells, label)
        source, target = (self._typeset(side) for side in pieces)
        return replace(pair, source=source, target=target, links=links)

    def _typeset(self, pieces: Sequence[Sequence[str]]) -> GoldText:
        words = [piece for parts in pieces for piece in parts]
        word_ends = set(_starts(pieces))
        spaces = [
            n in word_ends and word not in _NO_SPACE_AFTER and following not in _NO_SPACE_BEFORE
            for n, (word, following) in enumerate(zip(words, [*words[1:], "."], strict=True), 1)
        ]
        shout = self._rng.random() < 0.03
        cased = [
            word.upper() if shout else word[:1].upper() + word[1:] if previous == "." else word
            for previous, word in zip([".", *words], words, strict=False)
        ]
        return GoldText(cased, spaces)


def joined(first: GoldPair, second: GoldPair, layout: str) -> GoldPair:
    """Two pairs as one, in the same order or crossed, or with one of the four texts left out."""
    n, m = len(first.source.words), len(first.target.words)
    source = GoldText(first.source.words + second.source.words)
    parts = {
        "straight": [(first, 0, 0), (second, n, m)],
        "crossed": [(second, n, 0), (first, 0, len(second.target.words))],
        "first only": [(first, 0, 0)],
        "second only": [(second, n, 0)],
    }[layout]
    target = GoldText([word for pair, _, _ in parts for word in pair.target.words])
    links = {(i + a, j + b): label for pair, a, b in parts for (i, j), label in pair.links.items()}
    return replace(first, source=source, target=target, links=links)


def negated(pair: GoldPair) -> GoldPair | None:
    """The pair with a "not" taken out of the target or put into it, if it has a place for one."""
    words = pair.target.words
    pieces = [[word] for word in words]
    for n, word in enumerate(words[:-1]):
        if word == "not" and n:
            pieces[n] = []
            pieces[n - 1] *= words[n - 1] not in ("do", "does", "did")
            return _rewritten(pair, pieces)
    for n, word in enumerate(words[:-1]):
        if word in _AUXILIARIES and words[n + 1] not in ENGLISH.negations:
            pieces[n].append("not")
            return _rewritten(pair, pieces)
    return None


def swapped(pair: GoldPair, rng: random.Random) -> GoldPair | None:
    """The pair with two noun phrases of the target in each other's place, if it has two.

    People mostly keep the order, so the corpora alone teach an article to link by position.
    """
    words = pair.target.words
    phrases = []
    for start in (n for n, word in enumerate(words) if word.lower() in ("the", "a", "an")):
        length = len(list(takewhile(ENGLISH.is_content, map(str.lower, words[start + 1 :]))))
        if length:
            phrases.append((start, start + 1 + min(length, rng.randint(1, 3))))
    if len(phrases) < 2:
        return None
    (a, b), (c, d) = sorted(rng.sample(phrases, 2))
    order = [*range(a), *range(c, d), *range(b, c), *range(a, b), *range(d, len(words))]
    links = {(i, order.index(j)): label for (i, j), label in pair.links.items()}
    return replace(pair, target=GoldText([words[j] for j in order]), links=links)


def with_itself(text: GoldText) -> GoldPair:
    return GoldPair(text, text, {(n, n): "sure" for n in range(len(text.words))})


def _starts(pieces: Sequence[Sequence[str]]) -> list[int]:
    return [0, *accumulate(map(len, pieces))]


def _rewritten(pair: GoldPair, pieces: Sequence[Sequence[str]]) -> GoldPair:
    """Put words in the place of each word of the target. The first, if any, keeps its links."""
    starts = _starts(pieces)
    links = {(i, starts[j]): label for (i, j), label in pair.links.items() if pieces[j]}
    return replace(pair, target=GoldText([word for part in pieces for word in part]), links=links)
