"""Where a source's inline tags go in a plain target. Each encloses one stretch, and they nest."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..text.inline import Element
from ..text.ranges import Range
from .enclosing import Enclosure, Frame, Side
from .projection import best_together
from .stretches import Evidence, Option

_SAME_SIGN = 0.6  # beside a lone tag, against a link's score


class Placed(NamedTuple):
    """`start` and `end` count the target's characters. Lost children are left out."""

    element: Element
    start: int
    end: int
    score: float
    children: list["Placed"]

    def descendants(self) -> list["Placed"]:
        """Itself first."""
        return [self, *(own for child in self.children for own in child.descendants())]

    def tags(self) -> Iterator[tuple[int, str]]:
        """In order, each with its place."""
        yield self.start, self.element.opening.written
        for child in self.children:
            yield from child.tags()
        if self.element.closing:
            yield self.end, self.element.closing.written


def place_elements(evidence: Evidence, elements: Sequence[Element]) -> list[Placed]:
    return _placed(outer_frame(evidence), elements)


def outer_frame(evidence: Evidence) -> Frame:
    source, target = Side(evidence.own), Side(evidence.other)
    return Frame(evidence, source, target, (0, len(source.tokens)), (0, len(target.written)))


def _placed(frame: Frame, elements: Sequence[Element]) -> list[Placed]:
    spanned = [(own, frame.source.words_at(own[:2])) for own in elements]
    filled = [(own, words) for own, words in spanned if words[0] < words[1]]
    chosen = best_together([_options(frame, *own) for own in filled])
    placed, taken = list[Placed](), set[int]()
    for (element, words), option in zip(filled, chosen, strict=True):
        if option:
            place = _narrowed(frame, element, option.tokens)
            children = _placed(frame.inner(words, place), element.children)
            placed.append(Placed(element, *place, option.score, children))
            taken.update(range(option.tokens[0] + 1, option.tokens[1]))
    for element, (word, end) in spanned:
        if word == end:
            placed.append(_at(element, *_point(frame, element, word, taken)))
    return sorted(placed, key=lambda own: (own.start, own.end, own.element.opening.start))


def _options(frame: Frame, element: Element, words: Range) -> list[Option]:
    if frame.new[0] == frame.new[1]:
        return []
    if words == frame.old:
        return [Option(frame.new, 1.0, 1.0)]
    return Enclosure(frame, element, words).options()


def _narrowed(frame: Frame, element: Element, words: Range) -> Range:
    """A copy may be only a part of a token, as in "Linux-Server"."""
    start, end = frame.target.characters(words)
    place = max(start, frame.characters[0]), min(end, frame.characters[1])
    copies = frame.copies(element, place)
    return next((own for own in copies if frame.target.words_at(own) == words), place)


def _point(frame: Frame, element: Element, word: int, taken: set[int]) -> tuple[int, float]:
    """The character at which a tag without words cuts the fewest links, and its score."""
    old, new = frame.old, frame.new
    if word <= old[0] or word >= old[1] or new[0] == new[1]:
        return frame.characters[word > old[0]], 1.0
    before, after = frame.partners((old[0], word)), frame.partners((word, old[1]))
    gains = (before.get(n, 0.0) - after.get(n, 0.0) for n in range(*new))
    sums = dict(enumerate([0.0, *accumulate(gains)], new[0]))
    signs = [frame.source.sign_at(word + step, old) for step in (-1, 0)]

    def worth(gap: int) -> float:
        theirs = (frame.target.sign_at(gap + step, new) for step in (-1, 0))
        return sums[gap] + _SAME_SIGN * sum(map(str.__eq__, signs, theirs))

    gap = max((own for own in sums if own not in taken), key=worth)
    cut = sum((after if n < gap else before).get(n, 0.0) for n in range(*new))
    score = 1 - cut / max(sum(before.values()) + sum(after.values()), 1.0)
    if gap in new:
        return frame.characters[gap > new[0]], score
    is_attached = bool(frame.source.written[: element.start][-1:].strip())
    return frame.target.characters((gap - is_attached, gap + 1 - is_attached))[is_attached], score


def _at(element: Element, character: int, score: float) -> Placed:
    children = [_at(child, character, score) for child in element.children]
    return Placed(element, character, character, score, children)
