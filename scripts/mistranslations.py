"""Make one error in a right translation. Its links say which words of the other side lose out."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy_phrasealign.alignment.draft import Draft
from spacy_phrasealign.corpora.gold import GoldText
from spacy_phrasealign.lang import ENGLISH, lexicon_of
from spacy_phrasealign.lang.english import word_classes
from spacy_phrasealign.text.ranges import Range

_AUXILIARIES = "is are was were will would has have had can could should must".split()
_OPTIONAL_PHRASES = ("PP", "SBAR", "ADVP", "ADJP")
_MAX_PHRASE_WORDS, _MAX_OMITTED_WORDS = 9, 10


class Lesson(NamedTuple):
    """Where known, `wrong` has each side's tokens that differ, and `unclear` those that may."""

    texts: tuple[GoldText, GoldText]
    same: bool
    corpus: str
    wrong: Sequence[set[int]] = ()
    unclear: Sequence[set[int]] = ()


class Edit(NamedTuple):
    side: int
    tokens: Range
    words: list[str]


def edited(text: GoldText, tokens: Range, words: list[str]) -> GoldText:
    (start, end), spaces = tokens, list(text.spaces or ())
    own = [True] * len(words)
    if words and start < end:
        own[-1] = spaces[end - 1]
    elif start < end and start:
        spaces[start - 1] = spaces[end - 1]
    return replace(
        text,
        words=[*text.words[:start], *words, *text.words[end:]],
        spaces=[*spaces[:start], *own, *spaces[end:]],
    )


def capitalised(lesson: Lesson) -> Lesson:
    old, new = (
        replace(own, words=[own.words[0][0].upper() + own.words[0][1:], *own.words[1:]])
        for own in lesson.texts
    )
    return lesson._replace(texts=(old, new))


def phrases_of(right: Lesson, draft: Draft) -> Iterator[Lesson]:
    """Translations as short as an interface's."""
    for ranges, *_ in draft.pairs:
        has_content = any(map(draft.texts[0].is_content, draft.texts[0].words_in(ranges[0])))
        if has_content and ranges[0][1] - ranges[0][0] <= _MAX_PHRASE_WORDS:
            old, new = (
                replace(text, words=text.words[a:b], spaces=(text.spaces or [])[a:b])
                for text, (a, b) in zip(right.texts, ranges, strict=True)
            )
            yield Lesson((old, new), True, "phrases")


class Mistranslator:
    """A wrong word is one that stands after the same word somewhere in `texts`."""

    def __init__(self, texts: Iterable[GoldText], rng: random.Random):
        self._rng = rng
        self._followers: defaultdict[tuple[str, str, bool], list[str]] = defaultdict(list)
        for text in texts:
            for n, word in enumerate(text.words):
                if word.isalpha() and lexicon_of(text.lang).is_content(word.casefold()):
                    self._followers[_setting(text, n)].append(word)

    def __call__(self, right: Lesson, draft: Draft) -> Lesson | None:
        makers: dict[Callable[[Lesson, Draft], Iterator[list[Edit]]], int] = {
            self._denials: 4,
            self._contrasts: 5,
            self._small_words: 3,
            self._wrong_words: 4,
            self._omissions: 4,
            self._swaps: 1,
        }
        options = {make: found for make in makers if (found := list(make(right, draft)))}
        if not options:
            return None
        (make,) = self._rng.choices(list(options), [makers[own] for own in options])
        return _with_errors(right, draft, self._rng.choice(options[make]))

    def reworded(self, text: GoldText) -> GoldText:
        """English with synonyms, and without the odd "that"."""
        for n in reversed(range(len(text.words))):
            word = text.words[n]
            options = [[own] for own in sorted(ENGLISH.synonyms(word)) if len(word) > 5]
            options += [[]] * (word == "that" and text.words[n - 1] in ("said", "says", "added"))
            if options and self._rng.random() < 0.7:
                text = edited(text, (n, n + 1), self._rng.choice(options))
        return text

    def _denials(self, right: Lesson, draft: Draft) -> Iterator[list[Edit]]:
        for side, text in enumerate(right.texts):
            negations = lexicon_of(text.lang).negations
            found = [n for n, word in enumerate(text.words) if word in negations]
            # In French and Japanese it takes more than a word.
            if len(found) == 1 < len(text.words) and text.lang not in ("fr", "ja"):
                yield from [[Edit(side, (found[0], found[0] + 1), [])]] * 4
            for n, word in enumerate(text.words if text.lang == "en" and not found else ()):
                if word in _AUXILIARIES:
                    yield [Edit(side, (n + 1, n + 1), [self._rng.choice(["not"] * 3 + ["never"])])]

    def _contrasts(self, right: Lesson, draft: Draft) -> Iterator[list[Edit]]:
        for side, n in _linked(draft):
            text = right.texts[side]
            if options := sorted(lexicon_of(text.lang).contrasts(text.words[n].lower())):
                yield [Edit(side, (n, n + 1), [self._rng.choice(options)])]

    def _small_words(self, right: Lesson, draft: Draft) -> Iterator[list[Edit]]:
        """Another step on a scale such as all, most, some. Prepositions translate too freely."""
        classes, words = word_classes(), right.texts[0].words
        linked = {i for i, _ in draft.links} if right.texts[0].lang == "en" else set()
        for phrase, members in classes.items():
            starts = (n for n in sorted(linked) if tuple(words[n : n + len(phrase)]) == phrase)
            for start in starts if any(map(ENGLISH.is_content, phrase)) else ():
                member = self._rng.choice(sorted(members))
                options = [
                    list(other)
                    for other, own in classes.items()
                    if any(m.scale == member.scale and m.step != member.step for m in own)
                    and members.isdisjoint(own)
                    and other[0] not in ("ca", "wo", "'ll", "'d")
                ]
                if options:
                    yield [Edit(0, (start, start + len(phrase)), self._rng.choice(options))]

    def _wrong_words(self, right: Lesson, draft: Draft) -> Iterator[list[Edit]]:
        for side, n in _linked(draft):
            text = right.texts[side]
            word, options = text.words[n], self._followers[_setting(text, n)]
            options = [own for own in options if own[:4] != word[:4]]
            alike = [own for own in options if own[-2:] == word[-2:]]  # by its part of speech
            if options and word.isalpha() and draft.texts[side].is_content(n):
                yield [Edit(side, (n, n + 1), [self._rng.choice(alike or options)])]

    def _omissions(self, right: Lesson, draft: Draft) -> Iterator[list[Edit]]:
        for ranges, labels, *_ in draft.pairs:
            content = sum(map(draft.texts[0].is_content, draft.texts[0].words_in(ranges[0])))
            for side, (start, end) in enumerate(ranges):
                longest = min(_MAX_OMITTED_WORDS, 2 * len(right.texts[side].words) // 3)
                if labels[0] in _OPTIONAL_PHRASES and content > 1 and end - start <= longest:
                    yield [Edit(side, (start, end), [])]

    def _swaps(self, right: Lesson, draft: Draft) -> Iterator[list[Edit]]:
        """Two names of one word each, with more between them than an "and"."""
        words = right.texts[0].words
        capitals = {n for n, word in enumerate(words) if word.istitle()}
        names = [n for n in sorted(capitals) if n and capitals.isdisjoint((n - 1, n + 1))]
        names = [n for n in names if draft.texts[0].is_content(n)]
        for a, b in zip(names, names[1:], strict=False):
            if words[a] != words[b] and ENGLISH.coordinators.isdisjoint(words[a:b]):
                yield [Edit(0, (a, a + 1), [words[b]]), Edit(0, (b, b + 1), [words[a]])]


def _setting(text: GoldText, n: int) -> tuple[str, str, bool]:
    return text.lang, text.words[n - 1] if n else "", text.words[n][0].isupper()


def _linked(draft: Draft) -> list[tuple[int, int]]:
    """Each linked token, after its side."""
    return sorted({own for link in draft.links for own in enumerate(link)})


def _with_errors(right: Lesson, draft: Draft, edits: list[Edit]) -> Lesson:
    """If there are several edits, none may change the count of words."""
    texts, wrong, unclear = list(right.texts), [set[int](), set[int]()], [set[int](), set[int]()]
    for side, (start, end), words in edits:
        if words and start < end and texts[side].words[start][0].isupper():
            words = [words[0][0].upper() + words[0][1:], *words[1:]]
        texts[side] = edited(texts[side], (start, end), words)
        wrong[side].update(range(start, start + len(words)))
        unclear[side].update((start - 1, start + len(words)))
        for link in draft.links:
            if start - 1 <= link[side] <= end:
                (wrong if start <= link[side] < end else unclear)[1 - side].add(link[1 - side])
    unclear[1 - side].update(n + step for n in wrong[1 - side] for step in (-1, 1))
    return Lesson((texts[0], texts[1]), False, right.corpus, wrong, unclear)
