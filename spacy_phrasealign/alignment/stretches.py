"""The stretches of the other text that could stand for a span, and what each is worth."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from statistics import fmean
from typing import NamedTuple

from ..text.analysed import AnalysedText, same_language
from ..text.ranges import Group, Link, Range, runs_of
from .abbreviations import abbreviated
from .index import AlignmentIndex

# More unlinked words than this in a row are an insertion, not a part of the phrase.
_MAX_GAP = 6
# Below this share of the linked words in one place, the content counts as scattered.
_MIN_SHARE = 2 / 3
_EDGES_TRIED = 8
_SURE = 0.5
_ABBREVIATION = 0.6  # as a link's score

# A stretch is worth its words' links to the span, and the span's words that it covers, less these.
_WORD_COST = 0.25
_RIVAL_COST = 0.5  # times a word's surest link that leaves the span
# At a border, for a word that is no word's first choice. A name or a translation often gains an
# article that is no part of it: "das Parlament" for "Parliament".
_SPARE_COST, _GAINED_ARTICLE_COST = 0.2, 1.5
_SECOND_CHOICE_COST = 0.5  # for any other such word in a name
# At a border, for a word beside the very number, or a title: "2 people", "Governor Bailey".
_STRANGER_COST = 3.0
_PAIR_BONUS = 0.3

Scores = dict[int, dict[int, float]]


class Option(NamedTuple):
    """`worth` chooses between options, and `score` is from 0 to 1."""

    tokens: Range
    worth: float
    score: float


class Evidence:
    """The links from the text of `side`, faint ones too."""

    def __init__(
        self,
        index: AlignmentIndex,
        faint_links: Mapping[Link, float],
        groups: Sequence[Group],
        side: int,
    ):
        self.index, self.side = index, side
        self.own, self.other = index.texts[side], index.texts[1 - side]
        self.facing = {n: group[1 - side] for group in groups for n in group[side]}
        self.forward: Scores = {}
        self.backward: Scores = {}
        for link, score in (*faint_links.items(), *(row[:2] for row in index.links)):
            self.forward.setdefault(link[side], {})[link[1 - side]] = score
            self.backward.setdefault(link[1 - side], {})[link[side]] = score

    def options(self, words: Sequence[int]) -> list[Option]:
        """`words` are the span's tokens, in order."""
        span = _Span(self, words)
        pair = self.index.pair_at[self.side].get((words[0], words[-1] + 1))
        paired = pair and pair.ranges[1 - self.side]
        found = {own: option for own in span.stretches() if (option := span.judge(own))}
        if pair and paired:
            # The scorer saw more than links. Only these stricter borders overrule it.
            worth = max(found[paired].worth if paired in found else 0, 0) + _PAIR_BONUS
            if not (span.is_strict or span.numbers):
                worth += max((option.worth for option in found.values()), default=0)
            found[paired] = Option(paired, max(worth, _PAIR_BONUS), pair.score)
        return [option for option in found.values() if option.worth > 0]

    def words_facing(self, token: int) -> list[int]:
        """The words of the sentences that this token's sentence went to."""
        others = self.facing.get(self.own.sentence_at(token), ())
        return [word for n in others for word in self.other.words_in(self.other.sentences[n])]


def _titles(text: AnalysedText, tokens: Iterable[int]) -> set[int]:
    return {t for t in tokens if text.folded[t].rstrip(".") in text.words.lexicon.titles}


class _Span:
    def __init__(self, evidence: Evidence, words: Sequence[int]):
        self.evidence, self.other, self.words = evidence, evidence.other, set(words)
        text = evidence.own
        self.telling = [word for word in words if text.is_content(word)] or list(words)
        self.linked = set(self.telling) & evidence.index.links_at[evidence.side].keys()
        self.links = {word: dict(evidence.forward.get(word, ())) for word in words}
        self.is_name = all(text.doc[word].text[0].isupper() for word in (words[0], words[-1]))
        self.is_strict = self.is_name or not same_language([text, self.other])
        if self.is_name:
            self._add_abbreviations()
        self.inward: dict[int, float] = {}
        for partners in self.links.values():
            for token, score in partners.items():
                self.inward[token] = max(score, self.inward.get(token, 0.0))
        # An article within the span, or an unsure one at its border, vouches for no border.
        vouching = {
            w for w in (words[0], words[-1]) if max(self.links[w].values(), default=0) > _SURE
        }
        voters = vouching.union(self.telling) if self.is_strict else words
        self.firsts = {self._first(word) for word in voters if self.links[word]}
        self.numbers = self._numbers()
        self.titles = (
            _titles(self.other, self.inward) if self.is_name and not _titles(text, words) else set()
        )
        linked_to = partial(evidence.index.partners, evidence.side)
        self.linked = {w for w in self.linked if not self.titles.issuperset(linked_to(w))}

    def stretches(self) -> Iterator[Range]:
        for run in self._runs():
            for start, last in product(run[:_EDGES_TRIED], run[-_EDGES_TRIED:]):
                if start <= last:
                    yield start, last + 1

    def judge(self, stretch: Range) -> Option | None:
        start, end = stretch
        cover = {
            word: max((score for token, score in own.items() if start <= token < end), default=0)
            for word, own in self.links.items()
        }
        side, index = self.evidence.side, self.evidence.index
        held = [w for w in self.linked if any(start <= p < end for p in index.partners(side, w))]
        share = len(held) / len(self.linked) if self.linked else 1.0
        if share < _MIN_SHARE or not any(cover[word] for word in self.telling):
            return None
        tokens = self.other.words_in(stretch)
        if self.numbers and self.numbers.isdisjoint(tokens):
            return None
        worth = sum(cover.values()) + sum(map(self._gain, tokens))
        if len(tokens) > 1:
            worth -= self._border_cost(start) + self._border_cost(end - 1)
            worth -= _STRANGER_COST * (start in self.titles)
        if self.linked:  # whatever it costs, a sure link's word has a counterpart
            worth = max(worth, 1e-3 / (2 - min(worth, 1)))
        inward = fmean(self.inward[token] for token in tokens if token in self.inward)
        return Option(stretch, worth, share * inward)

    def _is_spare(self, token: int) -> bool:
        is_acronym = self.other.doc[token].is_upper and len(self.other.doc[token]) > 1
        return self.other.words.lexicon.is_spare(self.other.folded[token]) and not is_acronym

    def _first(self, word: int) -> int:
        """Its surest partner. For a content word, a spare one must be far surer to count."""
        own, doubt = self.links[word], _SURE * self.evidence.own.is_content(word)
        return max(own, key=lambda token: own[token] - doubt * self._is_spare(token))

    def _rival(self, token: int) -> float:
        partners = self.evidence.backward.get(token, {})
        return max((score for word, score in partners.items() if word not in self.words), default=0)

    def _gain(self, token: int) -> float:
        return self.inward.get(token, 0.0) - _RIVAL_COST * self._rival(token) - _WORD_COST

    def _border_cost(self, token: int) -> float:
        if self.numbers and token not in self.numbers:
            return _STRANGER_COST
        if token in self.firsts:
            return 0.0
        if not self._is_spare(token):
            if self.is_strict and self.inward[token] < _SURE:
                return _GAINED_ARTICLE_COST
            return _SECOND_CHOICE_COST * self.is_name
        return _GAINED_ARTICLE_COST if self.is_strict else _SPARE_COST

    def _numbers(self) -> set[int]:
        """If it is a number and is linked to that number: the numbers among its partners."""
        text, other = self.evidence.own, self.other
        value = text.words.lexicon.number(text.folded[self.telling[0]])
        if value is None or len(self.words) > 1:
            return set()
        found = {token: other.words.lexicon.number(other.folded[token]) for token in self.inward}
        return {
            token for token, own in found.items() if own is not None and value in found.values()
        }

    def _add_abbreviations(self) -> None:
        """The scorer may not see "Manchester" in "Man"."""
        unsure = {w for w in self.telling if max(self.links[w].values(), default=0) < _SURE}
        facing = self.evidence.words_facing(self.telling[0]) if unsure else []
        free = [token for token in facing if self._rival(token) < _SURE]
        for word, token in abbreviated(self.evidence.own, self.telling, self.other, free):
            if word in unsure:
                self.links[word][token] = _ABBREVIATION

    def _runs(self) -> list[list[int]]:
        """Its partners, split where other content, or a long insertion, lies between them."""
        linked = self.evidence.index.links_at[1 - self.evidence.side]
        partners = partial(self.evidence.index.partners, 1 - self.evidence.side)
        others = {t for t in self.inward if t in linked and self.words.isdisjoint(partners(t))}

        def goes_on(run: list[int], token: int) -> bool:
            between = self.other.words_in((run[-1] + 1, token))
            return len(between) <= _MAX_GAP and not any(
                word in linked and self.other.is_content(word) for word in between
            )

        return runs_of(sorted(self.inward.keys() - others), goes_on)
