"""Stretches of text that are shown in one way, and the lines that they make."""

from collections.abc import Iterable
from typing import NamedTuple

from ..elements import with_marks

LINE_BREAK = "\u2028"


class Run(NamedTuple):
    text: str
    marks: tuple[str, ...] = ()


def merged(runs: Iterable[Run]) -> list[Run]:
    """As few as can be, so that it makes no difference how tags divide a struck passage."""
    groups: list[tuple[tuple[str, ...], list[str]]] = []
    for text, marks in runs:
        if groups and (marks == groups[-1][0] or not text.strip()):
            groups[-1][1].append(text)
        else:
            groups.append((marks, [text]))
    return [Run("".join(texts), marks) for marks, texts in groups]


def lines(runs: Iterable[Run]) -> list[str]:
    """Each line has its own marks."""
    found = [""]
    for run in merged(runs):
        for number, text in enumerate(run.text.split(LINE_BREAK)):
            found += [""] * bool(number)
            found[-1] += with_marks(text, reversed(run.marks))
    return found
