"""Punctuation and capitals that say something: in formulas, code, notes and defined terms."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..text.numbers import LABELS
from .matches import Matching, Words, is_silent

_FORMULA = re.compile(r"[=+×÷^<>≤≥√]|[\w)] [*/] [\w(]|[\w)]\*[\w(]")
_NOT_ARITHMETIC = re.compile(r"[^-*/()\[\]{}]")
_EMPTY_FIELD = re.compile(r"[,;]{2,}")
_BULLET_OR_EMPHASIS = re.compile(r"^\* (?=\w)|(?<![\w*])(\*{1,3})[^\s*][^*]*\1")


def has_note_mark(text: str) -> bool:
    """A star that points at a note, or rates something."""
    return "*" in _BULLET_OR_EMPHASIS.sub("", text)


def changed_signs(matching: Matching) -> Iterator[Words]:
    """Two words that both sides keep, or one at an end, and the other signs that stand between."""
    is_code = matching.passage.is_code
    is_formula = any(_FORMULA.search(side.string()) for side in matching.sides)
    has_stars = any(has_note_mark(side.string()) for side in matching.sides)

    def telling(side: int, between: range) -> str:
        signs = "".join(matching.sides[side].words[n] for n in between)
        if is_code:
            return signs
        if is_formula:
            return _NOT_ARITHMETIC.sub("", signs)
        return "".join(_EMPTY_FIELD.findall(signs)) + "*" * signs.count("*") * has_stars

    words = [side.words for side in matching.sides]
    kept = sorted(
        own for own, _ in matching.matches if not all(is_silent(words[0][n]) for n in own[0])
    )
    edges = [([-1], [-1]), *kept, ([len(words[0])], [len(words[1])])]
    for before, after in pairwise(edges):
        between = [range(before[side][-1] + 1, after[side][0]) for side in (0, 1)]
        are_neighbours = between[1].start <= between[1].stop and all(
            is_silent(words[side][n]) for side in (0, 1) for n in between[side]
        )
        if are_neighbours and telling(0, between[0]) != telling(1, between[1]):
            old, new = (
                list(range(max(own.start - 1, 0), min(own.stop + 1, len(side))))
                for own, side in zip(between, words, strict=True)
            )
            yield old, new


def changed_capitals(matching: Matching) -> Iterator[Words]:
    """A few words within a sentence. In a title, or in many at once, capitals are only style."""
    old, new = (side.written for side in matching.sides)
    same = [(a[0], b[0]) for (a, b), state in matching.matches if state == "same" and a[0] == a[-1]]
    alike = [(i, j) for i, j in same if old[i].casefold() == new[j].casefold()]
    changed = [(i, j) for i, j in alike if old[i] != new[j]]
    if not matching.passage.is_code:
        changed = [
            (i, j)
            for i, j in changed
            if (old[i].islower() or new[j].islower())
            and not (_opens(old, i) or _opens(new, j) or old[i].lower() in LABELS)
        ]
        kinds = {side.block.kind for side in matching.sides}
        is_caseless = any(
            side.string().islower() or side.string().isupper() for side in matching.sides
        )
        if "heading" in kinds or is_caseless or 2 * len(changed) > len(alike):
            return
    yield from (([i], [j]) for i, j in changed)


def _opens(words: list[str], number: int) -> bool:
    return not number or (not words[number - 1][-1].isalnum() and words[number - 1] != ",")
