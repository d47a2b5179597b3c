"""From the lines of a PDF back to its paragraphs, headings, items and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from .elements import Element, row
from .pdf import LABEL, LEADER, Line, Page, joined

_CLOSED = re.compile(r"([.:;!?][\"'”’)]*|; (and|or))$")
_FOOTNOTE = re.compile(r"[⁰¹²³⁴-⁹*†]|\d{1,3}( ?[A-Z]|$)")
_MAX_CELL_LINES = 8
_MAX_HEADING_WORDS = 15


def body_size(pages: list[Page]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines if not line.cells):
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def page_blocks(pages: list[list[Line]], size: float) -> Iterator[Element]:
    # Footnotes go to the end, or they would interrupt another sentence in each version.
    cuts = [_start_of_footnotes(page, size) for page in pages]
    bodies = [list(_with_unruled_tables(p[:cut])) for p, cut in zip(pages, cuts, strict=True)]
    lines = list(_with_tables_joined(bodies))
    lines += [line for page, cut in zip(pages, cuts, strict=True) for line in page[cut:]]
    prose = [line for line in lines if not line.cells]
    steps = [(b.top - a.top) / a.size for a, b in pairwise(prose) if a.size == b.size == size]
    counts = Counter(round(step, 1) for step in steps if 0.9 < step < 2.6)
    # The step between wrapped lines is the smallest that is not rare.
    leading = min((s for s, n in counts.items() if 8 * n >= max(counts.values())), default=1.2)
    indents: list[float] = []
    for is_table, run in groupby(lines, lambda line: bool(line.cells)):
        if is_table:
            yield from (row(line.cells) for line in run)
            continue
        for paragraph in _paragraphs(list(run), prose, leading):
            block, left = _block(paragraph, size), paragraph[0].left
            if block.kind == "item":
                indents = [x for x in indents if x < left - size] + [left]
                block = block._replace(level=len(indents))
            else:
                indents = []
            yield block


def _start_of_footnotes(page: list[Line], size: float) -> int:
    start = len(page)
    for number in range(len(page) - 1, 0, -1):
        if page[number].cells or page[number].size > 0.95 * size:
            break
        start = number if _FOOTNOTE.match(page[number].text) else start
    return start


def _block(lines: list[Line], size: float) -> Element:
    text, ratio = joined([line.text for line in lines]), lines[0].size / size
    short = len(text.split()) <= _MAX_HEADING_WORDS and not _CLOSED.search(text)
    label = _label(lines[0])
    if label and label["bullet"]:
        return Element("item", "-" + text[1:])
    bold = all(line.bold for line in lines) and any(map(str.isalpha, text))
    if (ratio > 1.12 and len(lines) <= 3) or (short and bold):
        # By size alone, so that a heading added elsewhere changes no rank.
        return Element("heading", text, 1 if ratio > 1.7 else 2 if ratio > 1.25 else 3)
    return Element("item" if label else "paragraph", text)


def _label(line: Line) -> re.Match[str] | None:
    return LABEL.fullmatch(line.text.split(" ")[0]) if " " in line.text else None


def _paragraphs(lines: list[Line], prose: list[Line], leading: float) -> Iterator[list[Line]]:
    start = 0
    for number, (line, following) in enumerate(pairwise(lines), 1):
        nearby = lines[max(0, number - 12) : number + 12] if len(lines) > 12 else prose + [line]
        if not _wraps(line, following, _margin(line, nearby), leading):
            yield lines[start:number]
            start = number
    yield lines[start:]


def _margin(line: Line, nearby: list[Line]) -> float:
    """Where the line's column ends. A larger line may be a title across columns."""
    column = (own for own in nearby if own.left <= line.right and own.size <= 1.1 * line.size)
    return max(own.right for own in column)


def _wraps(line: Line, following: Line, margin: float, leading: float) -> bool:
    """Whether the second line is there only because the first was full."""
    step, closed = (following.top - line.top) / line.size, _CLOSED.search(line.text)
    if abs(line.size - following.size) > 0.5 or step > leading + 0.2:
        return False
    if LEADER in line.text:
        return False
    if _label(following) and (closed or following.tabbed):
        return False
    goes_on = not closed and following.text[0].islower()
    full = line.right + line.size / 2 + following.first_width > margin - line.size / 2
    if line.bold != following.bold and not goes_on:
        return False
    indent = following.left - line.left
    if closed and (indent < -1 if _label(line) else indent > line.size):  # out of a list, or in
        return False
    return full or (goes_on and line.right - line.left > (margin - line.left) * 0.6)


def _beside(line: Line, following: Line) -> bool:
    """Whether the drawing goes on in the next cell: to the right, and not further down."""
    rise = line.top - following.top
    return (
        not (line.cells or following.cells)
        and following.left > line.right
        and -line.size / 2 < rise < 1.3 * _MAX_CELL_LINES * line.size
    )


def _with_unruled_tables(lines: list[Line]) -> Iterator[Line]:
    """Cells that stand side by side become a row, or one line where no other row adjoins."""
    rows: list[list[list[Line]]] = []  # a line of prose is a row of one cell
    for line in lines:
        last = rows[-1][-1][-1] if rows else None
        if last and _beside(last, line):
            while len(rows) > 1 and len(rows[-1]) == len(rows[-2]) == 1:
                above = rows[-2][0][0]
                if above.cells or not line.top - line.size / 2 < above.top < last.top:
                    break
                rows[-2:] = [[rows[-2][0] + rows[-1][0]]]
            rows[-1].append([line])
        elif (
            last
            and len(rows[-1]) > 1
            and not line.cells
            and line.left > max(own.right for own in rows[-1][-2])
            and 0 < line.top - last.top < 2 * line.size
        ):
            rows[-1][-1].append(line)
        else:
            rows.append([[line]])
    for several_cells, group in groupby(rows, lambda cells: len(cells) > 1):
        run = list(group)
        for cells in run:
            own = [line for cell in cells for line in cell]
            texts = [joined([line.text for line in cell]) for cell in cells]
            if several_cells and len(run) > 1:
                yield replace(own[0], cells=texts)
            elif several_cells and len(own) == len(cells):
                yield replace(own[0], text=" ".join(texts), right=own[-1].right)
            else:
                yield from own


def _with_tables_joined(pages: list[list[Line]]) -> Iterator[Line]:
    """A table that runs over a page's end repeats its header, and may cut a row in two."""
    lines: list[Line] = []
    header: list[str] = []
    for page in pages:
        if page and lines and lines[-1].cells:
            page = page[page[0].cells == header :]
            if page and _is_rest_of(lines[-1].cells, page[0].cells):
                halves = zip(lines[-1].cells, page[0].cells, strict=True)
                lines[-1] = replace(lines[-1], cells=[joined(list(half)) for half in halves])
                page = page[1:]
        for line in page:
            header = header if lines and lines[-1].cells else line.cells
            lines.append(line)
    return iter(lines)


def _is_rest_of(first: list[str], second: list[str]) -> bool:
    return len(first) == len(second) and bool(first[0]) and not second[0]
