"""A passage as the judge reads it, with each word marked."""

from bisect import bisect_left
from collections.abc import Iterator

from ..networks.encoding.judge import Marked
from ..text.ranges import Link
from .matches import Matching
from .suspects import Suspect

KEPT, REPLACED, ALONE, REORDERED, EXCHANGED, CONFLICTING = MARKS = 1, 2, 4, 8, 16, 32

_MAX_CHARACTERS = 1800  # of both sides: about 400 pieces


def windows(matching: Matching, suspects: list[Suspect]) -> Iterator[tuple[Marked, list]]:
    """Each part that holds a suspect, with every suspect's words, numbered through both sides."""
    marks = [[0] * len(side.words) for side in matching.sides]
    settled = (match for match in matching.matches if match.state != "other")
    marked = [(words, KEPT if state == "same" else CONFLICTING) for words, state in settled]
    for suspect in suspects:
        mark = {"replacement": REPLACED, "gap": ALONE, "swap": REORDERED}[suspect.form]
        marked.append((suspect.words, mark))
        marked += [(suspect.runs[run], EXCHANGED) for run in suspect.exchanged[:2] if suspect.runs]
    for words, mark in marked:
        for side, own in enumerate(words):
            for word in own:
                marks[side][word] |= mark
    old, new = (side.written for side in matching.sides)
    for (a, c), (b, d) in _cut(matching, (0, 0), (len(old), len(new))):
        places = [
            [n - a for n in left[bisect_left(left, a) : bisect_left(left, b)]]
            + [n - c + b - a for n in right[bisect_left(right, c) : bisect_left(right, d)]]
            for left, right in (suspect.words for suspect in suspects)
        ]
        if any(places) and sum(map(len, old[a:b] + new[c:d])) <= _MAX_CHARACTERS:
            yield Marked((old[a:b], new[c:d]), (marks[0][a:b], marks[1][c:d])), places


def _cut(matching: Matching, start: Link, end: Link) -> Iterator[tuple[Link, Link]]:
    """In halves, before a word that both sides kept, until each part is short enough."""
    (a, c), (b, d), (old, new) = start, end, matching.sides
    middle = (a + b) // 2, (c + d + 1) // 2
    if len(old.string(a, b) + new.string(c, d)) <= _MAX_CHARACTERS or middle in (start, end):
        yield start, end
        return
    kept = ((words[0][0], words[1][0]) for words, state in matching.matches if state == "same")
    inside = [(i, j) for i, j in kept if a < i < b and c < j < d]
    cut = min(inside, key=lambda link: abs(sum(link) - sum(middle)), default=middle)
    cut = cut if abs(sum(cut) - sum(middle)) < (sum(end) - sum(start)) / 3 else middle
    yield from _cut(matching, start, cut)
    yield from _cut(matching, cut, end)
