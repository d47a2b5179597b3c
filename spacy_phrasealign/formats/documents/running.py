"""Page numbers and running heads: what stands apart at the edge of page after page."""

import re
from collections import defaultdict
from collections.abc import Iterator

from .pdf import Line, Page

_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*((page|p\.) ?)?(\d{1,4}|[ivx]{1,6})( ?(of|/|\|) ?\d{1,4})?[-–—\]) ]*", re.IGNORECASE
)
_NUMBER = re.compile(r"\d{1,9}")
_MARGIN = 130  # points


def running_heads(pages: list[Page], body_size: float) -> set[str]:
    """The patterns of edge lines that recur in one place, with at most the page's number new."""
    seen, set_apart = defaultdict(set), set()
    for number, page in enumerate(pages):
        for line, apart in _edge_lines(page, body_size):
            set_apart |= {pattern(line.text)} if apart else set()
            for constant in _constants(line.text, number):
                seen[pattern(line.text), round(line.top / 4), constant].add(number)
    # A chapter's title recurs on few pages, but then other titles take its place.
    recurring = {
        key: found for key, found in seen.items() if len(found) > 1 and key[0] in set_apart
    }
    filled: dict[int, set[int]] = defaultdict(set)
    for (_, height, _), found in recurring.items():
        filled[height] |= found
    return {text for text, height, _ in recurring if 2 * len(filled[height]) >= len(pages)}


def split_off(page: Page, heads: set[str], body_size: float) -> tuple[list[Line], list[Line]]:
    """The page's body, and its running lines."""
    running = [
        line
        for line, apart in _edge_lines(page, body_size)
        if pattern(line.text) in heads
        or (_PAGE_NUMBER.fullmatch(line.text) and (apart or " " in line.text))
    ]
    return [line for line in page.lines if line not in running], running


def pattern(text: str) -> str:
    return _NUMBER.sub("#", text)


def _constants(text: str, page: int) -> Iterator[tuple]:
    """The text's numbers: as they are, and with each in turn taken for that of the page."""
    numbers = list(map(int, _NUMBER.findall(text)))
    yield tuple(numbers)
    for n, number in enumerate(numbers):
        yield *numbers[:n], ("page", number - page), *numbers[n + 1 :]


def _edge_lines(page: Page, body_size: float) -> Iterator[tuple[Line, bool]]:
    """The lines in either margin that a gap sets apart, or else the outermost, and which it is."""
    from_top = [(line.top, line.bottom, line) for line in page.lines]
    from_bottom = [(page.height - b, page.height - t, line) for t, b, line in from_top]
    for placed in (from_top, from_bottom):
        placed.sort(key=lambda item: item[0])
        outer = [item for item in placed if item[1] < min(_MARGIN, page.height / 4)]
        nears = [near for near, _, _ in placed[1:]] + [page.height]
        gaps = (n for n, (_, far, _) in enumerate(outer) if nears[n] - far > 0.8 * body_size)
        last = next(gaps, None)
        for number, (near, _, line) in enumerate(outer):
            belongs = near < outer[0][1] if last is None else number <= last
            if belongs and not line.cells and line.size < 1.1 * body_size:
                yield line, last is not None
