"""A text apart from its inline tags, and the tags as a tree of places in what is left."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from .markup import Mark, elements_of
from .ranges import Range, runs_of

_MAX_DEPTH = 50  # below it, tags count as if they enclosed nothing


class Element(NamedTuple):
    """`start` and `end` count the plain text's characters. A lone tag has no `closing`."""

    start: int
    end: int
    opening: Mark
    closing: Mark | None
    children: list["Element"]

    def descendants(self) -> list["Element"]:
        """Itself first."""
        return [self, *(own for child in self.children for own in child.descendants())]


class Untagged:
    """`text` has a space for tags that kept two words apart. `places` has each tag's."""

    def __init__(self, tagged: str, tags: Sequence[Mark]):
        self._tags, self.places = tags, dict[Mark, int]()
        self._resumes: list[int] = []  # where the text goes on after each tag
        parts, done, length = [], 0, 0
        for run in runs_of(tags, lambda run, tag: run[-1].end == tag.start):
            parts.append(tagged[done : run[0].start])
            length, done = length + len(parts[-1]), run[-1].end
            gap = _is_gap(run, tagged[max(run[0].start - 1, 0) : run[0].start], tagged[done:][:1])
            has_opened = False
            for tag in run:
                has_opened = has_opened or tag.role == "open"
                self.places[tag] = length + (gap and has_opened)
            parts.append(" " * gap)
            length += gap
            self._resumes += [length] * len(run)
        self.text = "".join([*parts, tagged[done:]])

    def range_of(self, characters: Range) -> Range:
        """From the tagged text to `text`, without blanks at either end."""
        return self.trimmed((self._place(characters[0]), self._place(characters[1])))

    def trimmed(self, characters: Range) -> Range:
        start, end = characters
        written = self.text[start:end]
        start = end - len(written.lstrip())
        return start, start + len(written.strip())

    def elements(self) -> list[Element]:
        """The outermost."""
        ends = elements_of(self._tags)[0]
        opened = [Element(0, 0, Mark(0, 0, ""), None, [])]
        for tag in self._tags:
            if tag == opened[-1].closing:
                opened.pop()
                continue
            closing = ends.get(tag) if len(opened) <= _MAX_DEPTH else None
            element = Element(self.places[tag], self.places[closing or tag], tag, closing, [])
            opened[-1].children.append(element)
            opened += [element] * bool(closing)
        return opened[0].children

    def _place(self, character: int) -> int:
        before = bisect_right(self._tags, character, key=lambda tag: tag.start)
        if not before:
            return character
        return self._resumes[before - 1] + max(character - self._tags[before - 1].end, 0)


class Retagged:
    """A plain text with tags put in, which are given in order, each with its place."""

    def __init__(self, plain: str, tags: Sequence[tuple[int, str]]):
        self._places = [place for place, _ in tags]
        self._shifts = [0, *accumulate(len(tag) for _, tag in tags)]
        self.tags = [
            (place + self._shifts[n], place + self._shifts[n + 1])
            for n, place in enumerate(self._places)
        ]
        parts = (
            plain[start:end] + tag
            for start, (end, tag) in zip([0, *self._places], tags, strict=False)
        )
        self.text = "".join(parts) + plain[max(self._places, default=0) :]

    def range_of(self, characters: Range) -> Range:
        """Without the tags at either end."""
        start, end = characters
        first, last = bisect_right(self._places, start), bisect_left(self._places, end)
        return start + self._shifts[first], end + self._shifts[last]

    def tokens(self, plain: Sequence[Range]) -> list[Range]:
        """Each tag is one, and cuts any in which it stands."""
        found = list(self.tags)
        for start, end in plain:
            inner = self._places[bisect_right(self._places, start) : bisect_left(self._places, end)]
            cuts = sorted({start, *inner, end})
            found += map(self.range_of, zip(cuts, cuts[1:], strict=False))
        return sorted(found)


def _is_gap(run: Sequence[Mark], before: str, after: str) -> bool:
    """As in "one<br>two" and "<b>one</b><i>two</i>", but not in "<b>un</b>able"."""
    if not (before.strip() and after.strip()):
        return False
    joins_two = run[0].role == "close" and run[-1].role == "open"
    return joins_two or any(tag.parts_words for tag in run)
