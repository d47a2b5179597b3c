"""The stretches of two texts that are judged together: sentences that correspond."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import torch

from ..alignment.draft import Draft
from ..forms import unwrapped
from ..text.analysed import AnalysedText
from ..text.blocks import Block
from ..text.ranges import Link, Range
from ..text.spelling import SOFT_HYPHEN
from .cells import changed_cells


@dataclass(frozen=True, eq=False)
class Wording:
    """Some sentences of a text. Their words are numbered from 0."""

    text: AnalysedText
    sentences: Sequence[Range]

    @cached_property
    def _word_ranges(self) -> list[Range]:
        """Without the numbers of items, since items get renumbered."""
        words = self.text.words
        ranges = (words.word_range(*sentence) for sentence in self.sentences)
        return [(min(words.markers.get(start, start), end), end) for start, end in ranges]

    @cached_property
    def _positions(self) -> list[int]:
        """Among the text's words."""
        return [position for own in self._word_ranges for position in range(*own)]

    @cached_property
    def tokens(self) -> list[int]:
        return self.text.words.tokens[self._positions].tolist()

    @cached_property
    def words(self) -> list[str]:
        return [self.text.folded[token] for token in self.tokens]

    @cached_property
    def written(self) -> list[str]:
        doc = self.text.doc
        return [unwrapped(doc[token].text) for token in self.tokens]

    @cached_property
    def _pieces(self) -> list[str]:
        """Each word as it is written, with one space in the place of any that follow it."""
        offsets = self.text.offsets[self.tokens].tolist()
        broken, wrapped = self.text.words.broken, self.text.words.wrapped
        spaces = [
            this[1] < following[0] and position not in broken and position not in wrapped
            for position, (this, following) in zip(self._positions, pairwise(offsets), strict=False)
        ]
        return [word + " " * space for word, space in zip(self.written, [*spaces, 0], strict=False)]

    @cached_property
    def starts(self) -> list[int]:
        """Where each word starts in `string()`."""
        return [0, *accumulate(map(len, self._pieces))][:-1]

    @property
    def block(self) -> Block:
        """The one that it starts in."""
        return self.text.words.block_at(self._word_ranges[0][0])

    @property
    def vectors(self) -> torch.Tensor:
        """(words, the first and the last layer, width)."""
        return self.text.vectors_of(self._word_ranges, outer=True)

    def broken_terms(self) -> Iterator[list[int]]:
        """The parts of each word that is hyphenated at a line's end."""
        words, positions = self.text.words, self._positions
        if not words.broken.isdisjoint(positions):
            for start, end in pairwise(words.term_bounds(positions[0], positions[-1] + 1)):
                if SOFT_HYPHEN in words.spelling(start, end):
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
    `settled`: each side's words that the structure of the texts has accounted for.
    """

    sides: tuple[Wording, Wording]
    links: dict[Link, tuple[float, float | None]]
    settled: Sequence[Collection[int]] = ((), ())

    @property
    def is_code(self) -> bool:
        return all(side.block.kind == "code" for side in self.sides)

    @property
    def is_cell(self) -> bool:
        return all(side.block.kind == "row" for side in self.sides)


def changed_passages(draft: Draft, settled: Sequence[set[int]]) -> Iterator[Passage]:
    """All passages but those that stayed word for word. `settled` has tokens of each text."""
    texts, settled = draft.reorder(*draft.texts), draft.reorder(*settled)
    partners: dict[int, list[Link]] = {}
    for link in draft.links:
        partners.setdefault(link[draft.reversed], []).append(link)
    for sentences in [*_reworded(draft), *_alone(draft)]:
        sides = old, new = tuple(map(Wording, texts, draft.reorder(*sentences)))
        if all(side.block.kind == "rule" for side in sides if side.tokens):
            continue
        numbers = {token: number for number, token in enumerate(new.tokens)}
        inside = {
            (n, numbers[j]): (draft.links[link], draft.link_doubts.get(link))
            for n, i in enumerate(old.tokens)
            for link in sorted(partners.get(i, ()))
            if (j := link[not draft.reversed]) in numbers
        }
        done = [
            [n for n, token in enumerate(side.tokens) if token in own]
            for side, own in zip(sides, settled, strict=True)
        ]
        yield Passage((old, new), inside, done)


def _reworded(draft: Draft) -> Iterator[list[list[Range]]]:
    """The groups of sentences, but of a table's rows each cell by itself."""
    rows = {old.words[0] for table in draft.tables for old, _ in table.row_pairs()}
    words = draft.texts[0].words
    for group in filter(draft.is_reworded, draft.groups):
        sentences = draft.sentences_of(group)
        if words.word_range(*sentences[0][0])[0] not in rows:
            yield sentences
    yield from ([[old], [new]] for old, new in changed_cells(draft))


def _alone(draft: Draft) -> Iterator[list[list[Range]]]:
    """Each sentence in no group, with the empty place where the other text would have it."""
    for side, other in enumerate(draft.texts[::-1]):
        ends = {n: other.sentences[own[1 - side][-1]][1] for own in draft.groups for n in own[side]}
        place = other.extent[0]
        for number, sentence in enumerate(draft.texts[side].sentences):
            place = ends.get(number, place)
            if number not in ends:
                yield [[sentence], [(place, place)]][:: -1 if side else 1]
