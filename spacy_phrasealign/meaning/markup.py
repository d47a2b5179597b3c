"""Placeholders and tags are for a program to read, so they must be the very same."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from ..alignment.draft import Draft
from ..alignment.rows import UNSURE, Difference
from ..text.analysed import same_language
from ..text.markup import Mark, elements_of
from ..text.ranges import Link, Range, in_order


class MarkupCheck:
    def __init__(self, draft: Draft):
        self.draft, self.copies = draft, draft.mark_copies
        self.translated = not same_language(draft.texts)
        self.alone = [self._without_copy(side) for side in (0, 1)]

    def settled(self, side: int) -> set[int]:
        """The tokens that need no other judging. In one language, copies may yet swap roles."""
        marks = self.draft.marks[side] if self.translated else self.alone[side]
        return {token for mark in marks for token in self.draft.texts[side].words_within(mark[:2])}

    def differences(self) -> Iterator[Difference]:
        yield from self._lacking()
        for couple in dict.fromkeys([*self._out_of_order(), *self._nested_otherwise()]):
            yield Difference(self._tokens(*couple), "markup", 1.0)
        for old, new in self.copies:
            if old.name and old.key() != new.key():  # nothing has read the words of a `title`
                yield Difference(self._tokens(old, new), "markup", UNSURE)

    def _without_copy(self, side: int) -> list[Mark]:
        marks, others = self.draft.marks[side], self.draft.marks[1 - side]
        copied = {couple[side] for couple in self.copies}
        # Languages have different numbers of plural forms, and each form repeats the marks.
        repeated = {own.key() for own in others} if any(own.is_choice for own in marks) else ()
        return [
            mark
            for mark in marks
            if mark not in copied and mark.key() not in repeated
            # A revision's dropped sentence is listed whole.
            if self.translated or self.draft.group_at(side, mark.start) is not None
        ]

    def _lacking(self) -> Iterator[Difference]:
        """One that stands in the place of another is one difference."""
        kinds: dict[tuple[int | None, str], tuple[list[Mark], list[Mark]]] = {}
        for side, marks in enumerate(self.alone):
            for mark in marks:
                kind = self.draft.group_at(side, mark.start), mark.role
                kinds.setdefault(kind, ([], []))[side].append(mark)
        for old, new in kinds.values():
            places = [self._tokens(*couple) for couple in zip(old, new, strict=False)]
            places += [self._beside_nothing(0, mark) for mark in old[len(new) :]]
            places += [self._beside_nothing(1, mark) for mark in new[len(old) :]]
            yield from (Difference(ranges, "markup", 1.0) for ranges in places)

    def _out_of_order(self) -> Iterator[tuple[Mark, Mark]]:
        """A program fills in `%s` and `%d` from the left. A revision may move whole sentences."""
        runs: dict[int | None, dict[Link, tuple[Mark, Mark]]] = {}
        for old, new in self.copies:
            if old.is_unnumbered and new.is_unnumbered:
                group = None if self.translated else self.draft.group_at(0, old.start)
                runs.setdefault(group, {})[old.start, new.start] = old, new
        for run in runs.values():
            couples = list(run.values())
            old_order = [old.written for old, _ in couples]
            if old_order != [new.written for new in sorted(new for _, new in couples)]:
                yield from (run[at] for at in sorted(run.keys() - set(in_order(run))))

    def _nested_otherwise(self) -> Iterator[tuple[Mark, Mark]]:
        """Tags that cross or enclose nothing, in one text only."""
        if any(mark.name for marks in self.alone for mark in marks):
            return  # the tag that is lacking is the cause
        old, new = map(self._ill_placed, (0, 1))
        yield from (couple for couple in self.copies if (couple[0] in old) != (couple[1] in new))

    def _ill_placed(self, side: int) -> set[Mark]:
        ends, stray = elements_of(self.draft.marks[side])
        written = self.draft.texts[side].outline.text
        return {*stray, *(a for a, b in ends.items() if not written[a.end : b.start].strip())}

    def _tokens(self, old: Mark, new: Mark) -> tuple[Range, Range]:
        source, target = self.draft.texts
        return source.tokens_at(old[:2]), target.tokens_at(new[:2])

    def _beside_nothing(self, side: int, mark: Mark) -> tuple[Range, Range]:
        """The other text would have it after the partner of the linked word before it."""
        tokens, links = self.draft.texts[side].tokens_at(mark[:2]), self._links[side]
        before = bisect_left(links, (tokens[0],))
        place = links[before - 1][1] + 1 if before else self.draft.texts[1 - side].extent[0]
        return ((place, place), tokens) if side else (tokens, (place, place))

    @cached_property
    def _links(self) -> list[list[Link]]:
        return [sorted(self.draft.links), sorted((j, i) for i, j in self.draft.links)]
