"""Headers, footers and watermarks: what stands in one place on page after page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....text.ranges import runs_of
from .model import Line, Page
from .page_numbers import MarginLine, PageNumbers, lead_of

HEADER, FOOTER, WATERMARK = LABELS = "Header:", "Footer:", "Watermark:"

_MARGIN, _NARROWEST_MARGIN = 170, 50
_SAME_PLACE = 3
_MAX_SHORT_PAGES = 10
_MAX_SHORT_START = 999


class Running(NamedTuple):
    label: str
    text: str


class SplitPage(NamedTuple):
    body: list[Line]
    running: list[Running]


class _Candidate(NamedTuple):
    line: Line
    label: str
    distance: float  # from the page's edge
    apart: bool  # whether a gap parts it from the body
    alone: bool = False  # whether it is all that stands there
    text: str = ""  # without the page's number
    counts_pages: bool = False

    @property
    def in_margin(self) -> MarginLine:
        return MarginLine(
            self.line, self.distance * (-1 if self.label == FOOTER else 1), self.alone
        )

    @property
    def name(self) -> Running:
        return Running(self.label, self.text)

    def is_level_with(self, other: "_Candidate") -> bool:
        return self.label == other.label and abs(self.distance - other.distance) < _SAME_PLACE


def split_pages(versions: Sequence[list[Page]], sizes: Sequence[float]) -> list[list[SplitPage]]:
    """A version of one page learns from the others what is not of its body."""
    found = [
        [own for page in pages for own in _candidates(page, size)]
        for pages, size in zip(versions, sizes, strict=True)
    ]
    numbers = PageNumbers(own.in_margin for version in found for own in version if own.line.size)
    found = [
        [_without_number(own, numbers, len(pages)) for own in version]
        for pages, version in zip(versions, found, strict=True)
    ]
    found = list(_with_doubtful_numbers(found, list(map(len, versions))))
    recurring = [_recurring(own, len(pages)) for pages, own in zip(versions, found, strict=True)]
    known = {own.name for version in recurring for own in version}
    return [
        _split(pages, _running(candidates, own, known))
        for pages, candidates, own in zip(versions, found, recurring, strict=True)
    ]


def _without_number(candidate: _Candidate, numbers: PageNumbers, page_count: int) -> _Candidate:
    text = numbers.removed(candidate.in_margin, page_count)
    return candidate._replace(text=text, counts_pages=text != candidate.line.text)


def _with_doubtful_numbers(
    versions: list[list[_Candidate]], page_counts: list[int]
) -> Iterator[list[_Candidate]]:
    """A lone number that runs ahead of the pages may be an amount that happens to rise by one."""
    leads = [
        {own.line: lead for own in version if not own.text and (lead := lead_of(own.line)) > 0}
        for version in versions
    ]
    starts = [frozenset(own.values()) for own in leads]
    # Where pages were added or cut at the front, the count still ends alike.
    ends = {
        frozenset(n + count for n in own) for own, count in zip(starts, page_counts, strict=True)
    }
    is_explained = len(set(starts)) == 1 or len(ends) == 1
    are_short = max(page_counts) <= _MAX_SHORT_PAGES
    for version, lines, start in zip(versions, leads, starts, strict=True):
        if are_short and (max(start, default=0) >= _MAX_SHORT_START or not is_explained):
            kept = list(lines)
        else:  # the first of each series tells of them all
            kept = (
                []
                if is_explained
                else [next(own for own in lines if lines[own] == n) for n in start]
            )
        yield [own._replace(text=own.line.text) if own.line in kept else own for own in version]


def _recurring(candidates: list[_Candidate], page_count: int) -> list[_Candidate]:
    """One of each line that recurs in its place."""
    named = defaultdict(list)
    for candidate in sorted(candidates, key=lambda own: own.distance):
        named[candidate.name].append(candidate)
    groups = [
        (group[0], pages)
        for same in named.values()
        for group in runs_of(same, lambda run, own: own.is_level_with(run[0]))
        if len(pages := {own.line.page for own in group}) > 1 and any(own.apart for own in group)
    ]
    # A chapter's title recurs on few pages, but then other titles take its place.
    recurring = []
    for own, pages in groups:
        filled = {page for other, found in groups if own.is_level_with(other) for page in found}
        fills_margin = own.label != WATERMARK and 2 * len(filled) >= page_count
        if len(pages) >= page_count - 1 or fills_margin:
            recurring.append(own)
    return recurring


def _running(
    candidates: list[_Candidate], recurring: list[_Candidate], known: set[Running]
) -> list[_Candidate]:
    learnt = known - {own.name for own in recurring}

    def is_known(candidate: _Candidate) -> bool:
        recurs = (own.name == candidate.name and own.is_level_with(candidate) for own in recurring)
        return candidate.counts_pages or candidate.name in learnt or any(recurs)

    running = list(filter(is_known, candidates))
    taken = {own.line for own in running}
    others = defaultdict(list)
    for own in candidates:
        if own.line not in taken and not own.line.floating and own.label != WATERMARK:
            others[own.line.page, own.label].append(own)
    # A line that differs on one page stands alone in the place that it has on the others.
    for block in others.values():
        places = [own for own in recurring if all(map(own.is_level_with, block))]
        if block[0].apart and any(abs(own.line.size - block[0].line.size) < 0.5 for own in places):
            running += block
    return running


def _split(pages: list[Page], running: list[_Candidate]) -> list[SplitPage]:
    on_page = defaultdict(list)
    for candidate in running:
        on_page[candidate.line.page].append(candidate)
    split = []
    for number, page in enumerate(pages):
        own = sorted(on_page[number], key=lambda own: (not own.line.floating, own.line.box.bottom))
        notes = [Running(WATERMARK, text) for text in page.watermarks]
        for row in runs_of(own, _is_same_row):
            row.sort(key=lambda part: part.line.box.left)
            if text := " ".join(part.text for part in row if part.text):
                notes.append(Running(row[0].label, text))
        taken = {candidate.line for candidate in own}
        split.append(SplitPage([line for line in page.lines if line not in taken], notes))
    return split


def _is_same_row(row: list[_Candidate], candidate: _Candidate) -> bool:
    first, line = row[0].line, candidate.line
    return not (first.floating or line.floating) and first.box.gap_down(line.box) < -line.size / 2


def _candidates(page: Page, body_size: float) -> Iterator[_Candidate]:
    height = page.box.height
    margin = min(_MARGIN, height / 4)
    flowing = []
    for line in page.lines:
        is_huge = line.size > 3 * body_size and margin < line.box.centre[1] < height - margin
        if not (line.floating or is_huge):
            flowing.append(line)
        elif line.box.bottom < margin:
            yield _Candidate(line, HEADER, line.box.top, True)
        elif line.box.top > height - margin:
            yield _Candidate(line, FOOTER, height - line.box.bottom, True)
        else:
            yield _Candidate(line, WATERMARK, line.box.top, True)
    from_top = [(line.box.top, line.box.bottom, line) for line in flowing]
    from_bottom = [(height - bottom, height - top, line) for top, bottom, line in from_top]
    for label, placed in (HEADER, from_top), (FOOTER, from_bottom):
        placed.sort(key=lambda item: item[0])
        outer = [item for item in placed if item[1] < margin]
        nears = [near for near, _, _ in placed[1:]] + [height]
        gaps = (n for n, (_, far, _) in enumerate(outer) if nears[n] - far > 0.8 * body_size)
        last = next(gaps, None)
        if last is not None and _heads_table(placed, last + 1):
            continue
        for number, (near, _, line) in enumerate(outer):
            belongs = near < outer[0][1] and not line.cells if last is None else number <= last
            if belongs and line.size < 1.25 * body_size:
                beside = sum(line.box.gap_down(own.box) < -line.size / 2 for _, _, own in outer)
                is_clear = beside == 1 or near < _NARROWEST_MARGIN
                alone = last is not None and is_clear and not line.cells
                yield _Candidate(line, label, near, last is not None, alone)


def _heads_table(placed: list[tuple[float, float, Line]], count: int) -> bool:
    """Whether the outermost lines are a row of a table, with the next row close to them."""
    outer = [line for _, _, line in placed[:count]]
    reach = placed[count - 1][1] + 2 * outer[-1].size
    inner = [line for near, _, line in placed[count:] if near < reach]
    columns = {
        round(own.box.left)
        for own in outer
        for other in inner
        if min(abs(own.box.left - other.box.left), abs(own.box.right - other.box.right)) < 1
        and sum(other.box.gap_across(line.box) < 0 for line in outer) == 1
    }
    return len(columns) > 1
