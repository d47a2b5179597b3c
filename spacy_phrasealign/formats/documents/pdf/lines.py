"""From glyphs to words and lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from ....text.ranges import runs_of
from ..elements import scripted
from .direction import has_right_to_left, in_reading_order, is_right_to_left
from .model import Box, Glyph, Line, hull
from .styles import joined, shared, styled

LEADER = " … "  # for a row of dots, whose length says nothing
# With the bullets of the Symbol and Wingdings fonts, but not their ticks and boxes.
BULLETS = "-–•◦▪■●○‣∙·*\uf0b7\uf0a7\uf0d8\uf076\uf02d\uf06c\uf06e"
LABEL = re.compile(
    rf"(?P<bullet>[{BULLETS}])|\d+(\.\d+)+\.?|\(?(\d{{1,3}}|[a-zA-Z]|[ivxl]+|[IVXL]+)[.)]|[☐☒]"
)

_MAX_CELL_WORDS = 4
_DOTS = re.compile(r" ?(\. ?){6,}")


class _Word(NamedTuple):
    glyphs: list[Glyph]
    start: float
    end: float
    size: float

    def gap(self, other: "_Word") -> float:
        return max(self.start, other.start) - min(self.end, other.end)


def text_of(glyphs: Sequence[Glyph], right_to_left: bool = False) -> str:
    return joined([line.text for line in lines_of(glyphs, right_to_left)])


def lines_of(glyphs: Sequence[Glyph], right_to_left: bool) -> Iterator[Line]:
    """In the order of drawing. `right_to_left` is the direction of the page."""
    levels = []
    for level in runs_of(glyphs, _is_level):
        backwards = right_to_left or is_right_to_left(level)
        if backwards or has_right_to_left(level):  # such text is drawn in any order
            level.sort(key=lambda glyph: glyph.start)
        words = _in_place(_words(level))[:: -1 if backwards else 1]
        levels.append((words, runs_of(words, _continues), backwards))
    unbroken = [words for words, parts, _ in levels if len(parts) == 1 and len(words) > 3]
    runs = [
        (run, backwards)
        for words, parts, backwards in levels
        for run in ([words] if len(parts) > 1 and _is_justified(words, unbroken) else parts)
    ]
    cells = [b[0].glyphs[0] for (a, _), (b, _) in pairwise(runs) if b[0].start > a[-1].end]
    # Amounts that end at the right of their column leave only a narrow gap before the next.
    cells += [
        word.glyphs[0]
        for run, _ in runs
        if len(run) <= _MAX_CELL_WORDS and not _is_label(run[:1])
        for before, word in pairwise(run)
        if word.start - before.end > 0.7 * word.size
    ]
    for run, backwards in runs:
        for part in runs_of(run, lambda part, word: not _starts_cell(part, word, cells)):
            yield _line(part, backwards)


def _is_justified(words: list[_Word], prose: list[list[_Word]]) -> bool:
    """Whether equal gaps stretch it to the width of the lines around it."""
    gaps, size = [a.gap(b) for a, b in pairwise(words)], words[0].size
    if max(gaps) - min(gaps) > size / 10 or max(gaps) > (12 if len(gaps) > 1 else 4) * size:
        return False
    return any(
        abs(line[-1].end - words[-1].end) < size / 10
        and abs(line[0].start - words[0].start) < 3 * size
        and abs(line[0].glyphs[0].baseline - words[0].glyphs[0].baseline) < 6 * size
        for line in prose
    )


def _starts_cell(before: list[_Word], word: _Word, cells: list[Glyph]) -> bool:
    """The fullest cell of a column leaves no wide gap, but the next starts where others do."""
    over = [own for own in cells if abs(own.start - word.start) < 0.05]
    is_near = any(abs(own.baseline - word.glyphs[0].baseline) < 5 * word.size for own in over)
    return len(over) > 1 and is_near and not _is_label(before)


def _is_label(words: list[_Word]) -> bool:
    return len(words) == 1 and bool(LABEL.fullmatch("".join(g.text for g in words[0].glyphs)))


def _is_level(run: list[Glyph], glyph: Glyph) -> bool:
    last = run[-1]
    size, shift = max(last.size, glyph.size), abs(glyph.baseline - last.baseline)
    if glyph.angle != last.angle or shift >= 0.6 * size:
        return False
    # Half a line higher stands a superscript, or else the next cell of a table.
    is_script = abs(glyph.size - last.size) > size / 20 or abs(glyph.start - last.end) < size / 10
    return shift < size / 4 or is_script or abs(glyph.baseline - run[0].baseline) < size / 4


def _words(glyphs: list[Glyph]) -> list[_Word]:
    words = []
    for run in runs_of(glyphs, _is_same_word):
        if not run[0].text.isspace():
            start, end = min(own.start for own in run), max(own.end for own in run)
            words.append(_Word(run, start, end, _commonest_size(run)))
    return words


def _in_place(words: list[_Word]) -> list[_Word]:
    """From left to right, unless some lie over others."""
    ordered = sorted(words, key=lambda word: word.start)
    return words if any(a.gap(b) < -a.size / 4 for a, b in pairwise(ordered)) else ordered


def _is_same_word(run: list[Glyph], glyph: Glyph) -> bool:
    last = run[-1]
    if last.inserted or glyph.inserted or last.text.isspace() or glyph.text.isspace():
        return False
    return glyph.start - last.end <= 0.15 * last.size and glyph.start > last.start - last.size / 2


def _continues(run: list[_Word], word: _Word) -> bool:
    last, size = run[-1], max(run[-1].size, word.size)
    gap = word.gap(last)
    if _is_label(run):
        return gap < 5 * size
    usual = last.gap(run[-2]) if len(run) > 1 else 0  # justified text has wide spaces
    return gap < max(1.5 * size, min(1.5 * usual, 2.5 * size))


def _line(words: list[_Word], backwards: bool) -> Line:
    glyphs = [glyph for word in words for glyph in word.glyphs]
    size = _commonest_size(glyphs)
    level = next(glyph for glyph in glyphs if round(glyph.size, 1) == size)
    spaced = _with_spaces(words[::-1] if backwards else words, level)
    if has_right_to_left(glyphs) or (backwards and not any(g.text.isalpha() for g in glyphs)):
        spaced = in_reading_order(spaced, backwards)
    first = words[0]
    breakable = next((glyph for glyph in first.glyphs[1:] if glyph.text in "-‐"), first)
    whole = hull(glyph.box for glyph in glyphs)
    box = whole if level.angle else Box(whole.left, level.box.top, whole.right, level.box.bottom)
    if level.inserted and not level.angle:
        box = box._replace(top=level.baseline - 0.8 * size, bottom=level.baseline + 0.2 * size)
    return Line(
        _DOTS.sub(LEADER, _text(spaced, level)),
        box,
        size,
        bold=all(glyph.bold for glyph in glyphs if glyph.text.isalpha()),
        first_width=breakable.end - first.start,
        tabbed=len(words) > 1 and first.gap(words[1]) > _last_gap(words) + size / 10,
        headroom=max((box.top - own.box.top for own in glyphs if own.inserted), default=0),
        floating=level.angle != 0,
    )


def _with_spaces(words: list[_Word], level: Glyph) -> list[Glyph]:
    glyphs = list(words[0].glyphs)
    for before, word in pairwise(words):
        last, first = before.glyphs[-1], word.glyphs[0]
        ends_clause = first.text in ".,;:!?)" and word.gap(before) < level.size
        is_apart = not -level.size / 4 < word.gap(before) <= level.size / 10
        if (is_apart or first.inserted or last.inserted) and not (
            last.inserted and (ends_clause or last.text == "−")
        ):
            glyphs.append(replace(level, text=" ", style=shared(last.style, first.style)))
        glyphs += word.glyphs
    return glyphs


def _text(glyphs: list[Glyph], level: Glyph) -> str:
    def script(glyph: Glyph) -> str:
        rise = level.baseline - glyph.baseline
        is_smaller = glyph.size <= 0.9 * level.size
        if abs(rise) < level.size / (20 if is_smaller else 3.5) or glyph.size > 1.1 * level.size:
            return ""
        return "^" if rise > 0 else "_"

    parts = []
    for style, stretch in groupby(glyphs, lambda glyph: glyph.style):
        text = ""
        for mark, run in groupby(stretch, script):
            letters = "".join(glyph.text for glyph in run)
            text += scripted(letters, "^" if mark == "^" else "_") if mark else letters
        parts.append(styled(text, style))
    return "".join(parts)


def _last_gap(words: list[_Word]) -> float:
    return words[-1].gap(words[-2]) if len(words) > 2 else words[0].size / 3


def _commonest_size(glyphs: Sequence[Glyph]) -> float:
    """Of the sizes that are not those of a superscript."""
    sizes = Counter(round(glyph.size, 1) for glyph in glyphs)
    return max(sizes, key=lambda size: sizes[size] * size**4)
