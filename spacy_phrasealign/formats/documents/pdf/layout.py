"""From the lines of a PDF back to its paragraphs, headings, items and tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from ..details import Detail, Reading, nesting
from ..elements import TABLE_END, Element, row
from .lines import BULLETS, LABEL, LEADER
from .model import Line, Page
from .styles import glued, joined, unstyled
from .tables import row_key, with_tables_joined

_CLOSED = re.compile(r"([.:;!?。][\"'”’)]*[⁰¹²³⁴-⁹]*|; (and|or))$")
_MAX_HEADING_WORDS = 15
_NEARBY_LINES = 12
_MIN_COLUMN_WIDTH = 12  # in sizes of the font

Seam = tuple[str, str]  # the words on either side of a line's end


@dataclass
class Evidence:
    """What some versions show of the structure. The end of a line or a page hides it in another.

    breaks: where a paragraph ends with a short line. spaced_breaks: where it ends with a gap.
    wraps: words that are neighbours on a line.
    """

    rows: dict[str, list[str]] = field(default_factory=dict)
    borders: set[tuple[str, str]] = field(default_factory=set)
    breaks: set[Seam] = field(default_factory=set)
    spaced_breaks: set[Seam] = field(default_factory=set)
    wraps: set[Seam] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def learn(self, lines: Sequence[Line], size: float) -> None:
        self.rows |= {row_key(line.cells): line.cells for line in lines if line.cells}
        self.borders.update(
            (row_key(above.cells), row_key(line.cells))
            for above, line in pairwise(lines)
            if line.starts_table and above.cells and above.page == line.page
        )
        ends = list(_line_ends(lines, size))
        for end in ends:
            if end.is_spaced:
                self.spaced_breaks.add(end.seam)
            elif not (end.is_cut or end.is_full):
                self.breaks.add(end.seam)
        words = " ".join(line.plain for line in lines if not line.floating).split()
        self.words.update(words)
        seams = Counter(
            (" ".join(words[max(0, n - 2) : n]), " ".join(words[n : n + 2]))
            for n in range(1, len(words))
        )
        self.wraps.update(seams - Counter(end.seam for end in ends))


class _LineEnd(NamedTuple):
    line: Line
    following: Line
    seam: Seam
    margin: float
    is_cut: bool  # by the end of a page or a column, or by a picture
    is_spaced: bool = False

    @property
    def is_full(self) -> bool:
        """Whether the next word had no room."""
        return self.line.box.right + self.line.size + self.following.first_width > self.margin


def body_size(pages: list[Page]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines if line.size):
        sizes[line.size] += len(line.plain)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def read_body(lines: Sequence[Line], size: float, evidence: Evidence) -> Reading:
    found: list[Element] = []
    details: list[Detail] = []
    items: list[Line] = []  # the first lines of those that are open
    lines = with_tables_joined(lines, evidence.rows, evidence.borders)
    for paragraph in _paragraphs(lines, size, evidence):
        element, first = _element(paragraph, size, evidence), paragraph[0]
        if element.kind == "item":
            items = [own for own in items if own.box.left < first.box.left - size] + [first]
            element = element._replace(level=len(items))
        elif not first.floating:
            if items and element.kind == "paragraph" and not _starts_column(items[-1], first):
                depth = sum(own.box.left < first.box.left - size / 2 for own in items)
                details.append(nesting(unstyled(element.text), depth))
            items = []
        found += [TABLE_END, element] if first.starts_table else [element]
    runs = groupby(found, lambda element: element.kind == "item")
    found = [own for is_list, run in runs for own in (_dashed(list(run)) if is_list else run)]
    return Reading(found, details)


def _dashed(items: list[Element]) -> Iterator[Element]:
    """The look of a bullet says nothing, unless it sets an item apart, as a filled circle does."""
    bullets = defaultdict(set)
    for item in items:
        if item.text[0] in BULLETS:
            bullets[item.level].add(item.text[0])
    for item in items:
        if item.text[0] not in BULLETS:
            yield item
        elif len(bullets[item.level]) > 1 and bullets[item.level] <= set("●○"):
            yield item._replace(text="- " + item.text)
        else:
            yield item._replace(text="-" + item.text[1:])


def _text(lines: list[str], evidence: Evidence) -> str:
    """Another version shows if a space was lost: none within an address, one after "pre-"."""
    texts = list(lines)
    for n, (line, following) in enumerate(pairwise(map(unstyled, lines))):
        start, end = line.rpartition(" ")[2], following.partition(" ")[0]
        if start + end in evidence.words and not {start, end} <= evidence.words:
            texts[n] = glued(texts[n])
        elif _seam(line, following) in evidence.wraps:
            texts[n] += " "
    return joined(texts)


def _element(lines: list[Line], size: float, evidence: Evidence) -> Element:
    if lines[0].cells:
        return row(_text(cell.split("\n"), evidence) for cell in lines[0].cells)
    text, ratio = _text([line.text for line in lines], evidence), lines[0].size / size
    if lines[0].floating:
        return Element("paragraph", text)
    plain = unstyled(text)
    short = len(plain.split()) <= _MAX_HEADING_WORDS and not _CLOSED.search(plain)
    label = _label(lines[0])
    if label and label["bullet"]:
        return Element("item", text)
    bold = all(line.bold for line in lines) and any(map(str.isalpha, plain))
    if (ratio > 1.12 and len(lines) <= 3) or (short and bold):
        # By size alone, so that a heading added elsewhere changes no rank.
        return Element("heading", text, 1 if ratio > 1.7 else 2 if ratio > 1.25 else 3)
    return Element("item" if label and label[0] not in "☐☒" else "paragraph", text)


def _label(line: Line) -> re.Match[str] | None:
    first, space, _ = line.plain.partition(" ")
    return LABEL.fullmatch(first) if space else None


def _leading(lines: Sequence[Line], size: float) -> float:
    """The step between wrapped lines is the smallest that is not rare."""
    prose = [line for line in lines if not line.cells]
    pairs = [(a, b) for a, b in pairwise(prose) if a.size == b.size == size]
    steps = [_step(a, b) for a, b in pairs if not _CLOSED.search(a.plain) or _step(a, b) < 1.5]
    counts = Counter(round(step, 1) for step in steps if 0.9 < step < 2.6)
    return min((s for s, n in counts.items() if 8 * n >= max(counts.values())), default=1.2)


def _step(line: Line, following: Line) -> float:
    return (following.box.top - max(following.headroom, 0) - line.box.top) / line.size


def _starts_column(line: Line, following: Line) -> bool:
    return following.page != line.page or following.box.top < line.box.top - line.size


def _seam(above: str, below: str) -> Seam:
    return " ".join(above.split()[-2:]), " ".join(below.split()[:2])


def _line_ends(lines: Sequence[Line], size: float) -> Iterator[_LineEnd]:
    leading = _leading(lines, size)
    pictures = defaultdict(list)
    for line in (own for own in lines if own.floating):
        pictures[line.page].append(line)
    flow = [line for line in lines if not line.floating]
    for n, (line, following) in enumerate(pairwise(flow), 1):
        if line.cells or following.cells:
            continue
        nearby = flow[max(0, n - _NEARBY_LINES) : n + _NEARBY_LINES]
        is_cut = _starts_column(line, following) or _is_parted(line, following, pictures[line.page])
        sides = flow[max(0, n - 2) : n], flow[n : n + 2]
        seam = _seam(*(" ".join(own.plain for own in side) for side in sides))
        end = _LineEnd(line, following, seam, _margin(line, nearby, pictures[line.page]), is_cut)
        # A field or a formula makes its line a little higher.
        slack = 0.6 if end.is_full and _is_mid_sentence(line, following) else 0.2
        yield end._replace(is_spaced=not is_cut and _step(line, following) > leading + slack)


def _paragraphs(lines: Sequence[Line], size: float, evidence: Evidence) -> Iterator[list[Line]]:
    """A row or a picture is one by itself. A picture waits for the end of the paragraph."""
    ends = {end.following: end for end in _line_ends(lines, size)}
    paragraph: list[Line] = []
    waiting: list[list[Line]] = []
    for line in lines:
        if line.floating:
            waiting.append([line])
            continue
        if line not in ends or not _goes_on(paragraph, ends[line], evidence):
            yield from [paragraph] * bool(paragraph) + waiting
            paragraph, waiting = [], []
        paragraph.append(line)
    yield from [paragraph] * bool(paragraph) + waiting


def _goes_on(paragraph: list[Line], end: _LineEnd, evidence: Evidence) -> bool:
    """After a full line, only a gap shows that a paragraph ends, and a page's end hides that."""
    if end.is_spaced or abs(end.line.size - end.following.size) > 0.5:
        return False
    is_break = end.seam in evidence.breaks or (end.is_cut and end.seam in evidence.spaced_breaks)
    is_wrap = end.seam in evidence.wraps
    if end.is_full and is_break != is_wrap:
        return is_wrap
    return _wraps(paragraph, end)


def _is_mid_sentence(line: Line, following: Line) -> bool:
    return following.plain[0].islower() and not _CLOSED.search(line.plain)


def _is_parted(line: Line, following: Line, pictures: list[Line]) -> bool:
    """Whether a picture stands within a sentence."""
    between = (line.box.top < own.box.centre[1] < following.box.top for own in pictures)
    return _is_mid_sentence(line, following) and any(between)


def _margin(line: Line, nearby: list[Line], pictures: list[Line]) -> float:
    """Where the line's column ends. A larger line may be a title across columns."""
    box = line.box
    column = (own for own in nearby if own.box.left <= box.right and own.size <= 1.1 * line.size)
    column = (own for own in column if not own.cells)
    beside = (own.box for own in pictures if own.box.gap_down(box) < line.size)
    obstacles = [own.left - line.size for own in beside if own.left >= box.right]
    return min([max(own.box.right for own in column), *obstacles])


def _wraps(paragraph: list[Line], end: _LineEnd) -> bool:
    """Whether the next line looks to be there only because this one was full."""
    line, following = end.line, end.following
    closed, width = _CLOSED.search(line.plain), end.margin - line.box.left
    goes_on = _is_mid_sentence(line, following)
    if LEADER in line.text or (width < _MIN_COLUMN_WIDTH * line.size and not goes_on):
        return False
    label = _label(following)
    if label and (closed or following.tabbed or label[0] in "☐☒•◦▪●○"):
        return False
    ends_heading = all(own.bold for own in paragraph) and not following.bold
    starts_heading = following.bold and not line.bold and closed
    if (ends_heading or starts_heading) and not goes_on:
        return False
    indent = following.box.left - line.box.left
    if closed and (indent < -1 if _label(line) else indent > line.size):  # out of a list, or in
        return False
    return end.is_full or (goes_on and line.box.width > 0.6 * width)
