"""Footnotes go to the end, or they would interrupt another sentence in each version."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ....text.ranges import runs_of
from ..elements import Element, note
from .model import Line
from .styles import joined

_LABEL = re.compile(r"([⁰¹²³⁴-⁹]+|[*†‡]+|\d{1,3}(?=\.? ?[A-Z“\"(]|\.?$| \D))\.? ?")
_MARK = re.compile("([⁰¹²³⁴-⁹]+)")
_CITATION = re.compile(r"(?<=[^\s⁰¹²³⁴-⁹])([⁰¹²³⁴-⁹]+)")
_MAX_LARGE_LINES = 12
_MAX_UNMARKED_LINES = 3  # more of small print that starts with a number is a list or a table


def without_footnotes(pages: Sequence[list[Line]], size: float) -> tuple[list[Line], list[Element]]:
    """The lines of the body, and the notes."""
    body: list[Line] = []
    small: list[Line] = []
    unfinished = None
    cited: set[str] = set()
    for page in pages:
        taken = set()
        text = [line for line in page if not line.floating]
        marks = {_number(mark) for line in text for mark in _MARK.finditer(line.plain)}
        cited.update(_number(own) for line in text for own in _CITATION.finditer(line.plain))
        for column in runs_of(text, _is_same_column):
            start = _start_of_footnotes(column, size, marks, unfinished)
            own = column[min(start, _start_of_large_footnotes(column, cited)) :]
            unfinished = own[-1] if own and not own[-1].plain.endswith((".", "!", "?")) else None
            small += own
            taken.update(own)
        body += [line for line in page if line not in taken]
    return body, list(_notes(small))


def _is_same_column(column: list[Line], line: Line) -> bool:
    return line.box.top > column[-1].box.top - 8 * max(line.size, column[-1].size, 10)


def _start_of_footnotes(
    column: list[Line], size: float, marks: set[str], unfinished: Line | None
) -> int:
    """`marks` are the raised numbers on the page."""
    start = len(column)
    for number in range(len(column) - 1, 0, -1):
        line, above = column[number], column[number - 1]
        if line.cells or line.size > 0.95 * size:
            break
        if line.box.gap_down(above.box) < -line.size / 2:  # a cell of a table in small print
            continue
        is_apart = above.size > 1.05 * line.size or line.box.gap_down(above.box) > line.size
        if label := _LABEL.match(line.text):
            is_brief = is_apart and len(column) - number <= _MAX_UNMARKED_LINES
            is_marked = _number(label) in marks or not label[1].isdigit()
            start = number if is_marked or is_brief else start
        elif unfinished and is_apart and unfinished.size == line.size:
            start = number if line.plain[0].islower() else start
    return start


def _start_of_large_footnotes(column: list[Line], cited: set[str]) -> int:
    """Those in the size of the text are known by a raised number that the text has too."""
    for number in range(max(0, len(column) - _MAX_LARGE_LINES), len(column)):
        line = column[number]
        mark = _MARK.match(line.text)
        is_apart = not number or line.box.gap_down(column[number - 1].box) > line.size
        is_text = not any(own.cells for own in column[number:])
        if mark and _number(mark) in cited and is_apart and is_text:
            return number
    return len(column)


def _notes(lines: list[Line]) -> Iterator[Element]:
    starts: list[int] = []
    last = 0
    for n, line in enumerate(lines):
        label = _LABEL.match(line.text)
        # A wrapped line may start with a number too.
        if label and (not starts or not label[1].isdecimal() or int(label[1]) in (1, last + 1)):
            starts.append(n)
            last = int(_number(label)) if label[1].isdigit() else last
    for start, end in pairwise([*starts, len(lines)]):
        text = joined([line.text for line in lines[start:end]])
        label = _LABEL.match(lines[start].text)
        assert label is not None
        if rest := text[label.end() :].strip():
            yield note(_number(label) + "." * label[1].isdigit(), rest)
        else:
            yield Element("paragraph", text)


def _number(label: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", label[1])
