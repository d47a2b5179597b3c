"""What a sentence hangs on: the question before it, or its lead-in, heading or outer item."""

from collections.abc import Iterator

from ..text.analysed import AnalysedText
from ..text.outline import ROOT
from .matches import is_silent

_MAX_FRAGMENT_WORDS = 6
_BARE_ANSWERS = ["yes"], ["no"]


class Leads:
    """Sentences are named by their numbers."""

    def __init__(self, text: AnalysedText):
        self.text = text
        self._blocks = [text.block_of(start) for start, _ in text.sentences]
        last_of = {block: number for number, block in enumerate(self._blocks)}
        self.of: list[int | None] = []
        for number, block in enumerate(self._blocks):
            parent = text.outline.parents[block]
            if number and self._words(number - 1)[-1:] == ["?"]:
                self.of.append(number - 1)
            elif parent == ROOT or text.outline.blocks[parent].cells:
                self.of.append(None)
            else:
                self.of.append(last_of.get(parent))

    def above(self, number: int) -> Iterator[int]:
        while (lead := self.of[number]) is not None:
            yield (number := lead)

    def written(self, number: int | None) -> tuple[str, ...]:
        """Without numbers, bullets and other marks."""
        return () if number is None else tuple(w for w in self._words(number) if not is_silent(w))

    def rivals(self, number: int) -> set[tuple[str, ...]]:
        """The other leads that it might stand under, such as the next heading of the same rank."""
        own, outline = list(self.above(number)), self.text.outline

        def rank(lead: int) -> tuple[int, str]:
            return outline.parents[self._blocks[lead]], outline.blocks[self._blocks[lead]].kind

        ranks = set(map(rank, own))
        others = {lead for lead in set(self.of) if lead is not None and rank(lead) in ranks}
        return set(map(self.written, others)) - set(map(self.written, own))

    def is_bare_answer(self, number: int) -> bool:
        return list(self.written(number)) in _BARE_ANSWERS

    def completed(self, number: int) -> int | None:
        """The lead-in or outer item without which an item of a few words says nothing."""
        lead, blocks = self.of[number], self.text.outline.blocks
        if lead is None or blocks[self._blocks[number]].kind != "item":
            return None
        is_short = [len(self.written(own)) <= _MAX_FRAGMENT_WORDS for own in (lead, number)]
        is_name = blocks[self._blocks[lead]].kind == "item" and is_short[0]
        opens = not number or self._blocks[number - 1] != self._blocks[number]
        return (
            lead if opens and is_short[1] and (is_name or self._words(lead)[-1:] == [":"]) else None
        )

    def _words(self, number: int) -> list[str]:
        words = self.text.words
        start, end = words.unnumbered(words.word_range(*self.text.sentences[number]))
        return [word for word in words.folded[start:end] if word.strip("#")]
