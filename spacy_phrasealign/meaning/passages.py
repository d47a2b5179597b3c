"""The stretches of two texts that are judged together: sentences that correspond."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from ..alignment.analysed import AnalysedText, same_language
from ..alignment.draft import Draft
from ..alignment.index import AlignmentIndex
from ..alignment.rows import Link, LinkRow, Range
from ..alignment.sentences import sentence_groups

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True, eq=False)
class Wording:
    """Some sentences of a text. Their words are numbered from 0."""

    text: AnalysedText
    sentences: Sequence[Range]

    @cached_property
    def _word_ranges(self) -> list[Range]:
        return [self.text.words.word_range(*sentence) for sentence in self.sentences]

    @cached_property
    def _rows(self) -> dict[int, int]:
        """Each word's row of vectors. A list item's number has none: items get renumbered."""
        every = (position for own in self._word_ranges for position in range(*own))
        numbering = self.text.words.numbering
        return {position: row for row, position in enumerate(every) if position not in numbering}

    @cached_property
    def _positions(self) -> list[int]:
        """Among the text's words."""
        return list(self._rows)

    @cached_property
    def tokens(self) -> list[int]:
        return self.text.words.tokens[self._positions].tolist()

    @cached_property
    def words(self) -> list[str]:
        return [self.text.folded[token] for token in self.tokens]

    @cached_property
    def written(self) -> list[str]:
        doc = self.text.doc
        return [doc[token].text for token in self.tokens]

    @cached_property
    def _pieces(self) -> list[str]:
        """Each word as it is written, with one space in the place of any that follow it."""
        offsets = self.text.offsets[self.tokens].tolist()
        spaces = [
            this[1] < following[0] and position not in self.text.words.broken
            for position, (this, following) in zip(self._positions, pairwise(offsets), strict=False)
        ]
        return [word + " " * space for word, space in zip(self.written, [*spaces, 0], strict=False)]

    @cached_property
    def starts(self) -> list[int]:
        """Where each word starts in `string()`."""
        return [0, *accumulate(map(len, self._pieces))][:-1]

    @property
    def vectors(self) -> "torch.Tensor":
        """(words, layers, width)."""
        vectors = self.text.vectors_of(self._word_ranges)
        return vectors if len(vectors) == len(self._rows) else vectors[list(self._rows.values())]

    def broken_terms(self) -> Iterator[list[int]]:
        """The parts of each word that is hyphenated at a line's end."""
        words, positions = self.text.words, self._positions
        if not words.broken.isdisjoint(positions):
            for start, end in pairwise(words.term_bounds(positions[0], positions[-1] + 1)):
                if not words.broken.isdisjoint(range(start, end)):
                    yield [n for n, position in enumerate(positions) if start <= position < end]

    def string(self, start: int = 0, end: int | None = None) -> str:
        return "".join(self._pieces[start:end]).rstrip()

    def token_range(self, start: int, end: int) -> Range:
        """An empty range stays one, and lies before the word `start`."""
        if start < end:
            return self.tokens[start], self.tokens[end - 1] + 1
        place = self.tokens[start - 1] + 1 if start else self.sentences[0][0]
        return place, place


@dataclass(frozen=True, eq=False)
class Passage:
    """Its `sides` are in the canonical order. A side of a dropped sentence has only a place.

    `links` join the sides' words, each with its score and its doubt.
    """

    sides: tuple[Wording, Wording]
    links: dict[Link, tuple[float, float | None]]

    @property
    def is_one_sided(self) -> bool:
        return not all(side.tokens for side in self.sides)


def changed_passages(draft: Draft) -> Iterator[Passage]:
    """All passages but those that stayed word for word."""
    texts = draft.reorder(*draft.texts)
    links = {
        draft.reorder(*link): (s, draft.link_doubts.get(link)) for link, s in draft.links.items()
    }
    partners: dict[int, list[int]] = {}
    for i, j in links:
        partners.setdefault(i, []).append(j)
    for group in _groups(texts, list(links)):
        old, new = map(Wording, texts, group)
        if old.written != new.written or not same_language(texts):
            numbers = {token: number for number, token in enumerate(new.tokens)}
            inside = {
                (number, numbers[j]): links[i, j]
                for number, i in enumerate(old.tokens)
                for j in partners.get(i, ())
                if j in numbers
            }
            yield Passage((old, new), inside)


def _groups(texts: Sequence[AnalysedText], links: list[Link]) -> Iterator[Sequence[list[Range]]]:
    """Sentences that correspond, those left over in the same place, and the rest one by one."""
    sentences = [text.sentences for text in texts]
    if list(map(len, sentences)) == [1, 1]:
        yield sentences
        return
    rows = [LinkRow(link, 1.0, False) for link in links]
    groups = sentence_groups(AlignmentIndex((texts[0], texts[1]), [], rows))
    yield from groups
    left_over: dict[int | None, tuple[list[Range], list[Range]]] = {}
    for side in (0, 1):
        numbers = {own: number for number, group in enumerate(groups) for own in group[side]}
        after = None
        for sentence in sentences[side]:
            after = numbers.get(sentence, after)
            if sentence not in numbers:
                left_over.setdefault(after, ([], []))[side].append(sentence)
    for after, (old, new) in left_over.items():
        if len(old) == len(new) == 1:
            yield old, new
            continue
        ends = [
            t.extent[0] if after is None else groups[after][n][-1][1] for n, t in enumerate(texts)
        ]
        yield from (([sentence], [(ends[1], ends[1])]) for sentence in old)
        yield from (([(ends[0], ends[0])], [sentence]) for sentence in new)
