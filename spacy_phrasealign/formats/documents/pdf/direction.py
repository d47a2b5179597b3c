"""From the order in which right-to-left text is seen back to that in which it is read.

Libraries for Unicode's bidirectional algorithm go only the other way.
"""

import re
from collections.abc import Iterable, Sequence
from unicodedata import bidirectional

from .model import Glyph

_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "9", "AN": "9", "ET": "$", "ES": ":", "CS": ":"}
_NUMBER = r"\$*9+(?::9+)*\$*"
# Latin words keep their order, with the numbers that follow them. So do the digits of a number.
_LEFT_TO_RIGHT = re.compile(rf"(?:{_NUMBER})?L(?:[^R]*[L9]\$*)?|{_NUMBER}")
_RIGHT_TO_LEFT = re.compile(r"R(?:[^L]*R)?")
_PAIRS = ("(", ")"), ("[", "]"), ("{", "}")


def _class(glyph: Glyph) -> str:
    return _CLASSES.get(bidirectional(glyph.text[0]), " ")


def has_right_to_left(glyphs: Iterable[Glyph]) -> bool:
    return any(glyph.text >= "\u0590" and _class(glyph) == "R" for glyph in glyphs)


def is_right_to_left(glyphs: Sequence[Glyph]) -> bool:
    if not has_right_to_left(glyphs):
        return False
    classes = list(map(_class, glyphs))
    return classes.count("R") >= classes.count("L")


def in_reading_order(glyphs: Sequence[Glyph], right_to_left: bool) -> list[Glyph]:
    """`glyphs` run from left to right. `right_to_left` is the direction of their paragraph."""
    ordered, classes = list(glyphs), "".join(map(_class, glyphs))
    stretches = [match.span() for match in _RIGHT_TO_LEFT.finditer(classes)]
    for start, end in [(0, len(glyphs))] if right_to_left else stretches:
        for match in _LEFT_TO_RIGHT.finditer(classes, start, end):
            ordered[match.start() : match.end()] = ordered[match.start() : match.end()][::-1]
        ordered[start:end] = ordered[start:end][::-1]
    _turn_brackets(ordered)
    return ordered


def _turn_brackets(glyphs: Sequence[Glyph]) -> None:
    """Some programs name a mirrored bracket by its look, and others by its meaning."""
    texts = [" ", *(glyph.text for glyph in glyphs), " "]
    for glyph, before, after in zip(glyphs, texts, texts[2:], strict=False):
        for opening, closing in (pair for pair in _PAIRS if glyph.text in pair):
            if before == " " and after != " ":
                glyph.text = opening
            elif before != " " and not after[0].isalnum():
                glyph.text = closing
