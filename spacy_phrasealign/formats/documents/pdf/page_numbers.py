"""Which of the numbers in a margin are those of the pages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..elements import label
from .model import Line

_ROMAN = {label(number, "i"): number for number in range(1, 90)}
_PAGE_WORD = r"(?:page|pg\.?|p\.|seite|página|pagina|blad|side|sida|strona|стр\.|עמוד|صفحة)"
_PHRASE = re.compile(
    rf"(?<![\w$€£.,/:])(?P<word>{_PAGE_WORD}:? ?)?(?P<number>\d{{1,5}}|[ivxl]{{1,7}})"
    r"(?: ?(?:of|/|\||von|de|sur|di|van|av|z|из|מתוך|من) ?(?P<total>\d{1,5}))?(?![\w%]|[.,/:]\d)",
    re.IGNORECASE,
)
_SAME_PLACE = 3
_SEPARATORS = " -–—|·•,:/"
_BRACKETS = _SEPARATORS + "[]()."


class _Candidate(NamedTuple):
    """A number that may be its page's. `rest` is the line without it."""

    rest: str
    offset: int
    total: int | None
    named: bool

    @property
    def series(self) -> tuple[str, int]:
        return re.sub(r"\d+", "#", self.rest), self.offset


class MarginLine(NamedTuple):
    line: Line
    distance: float  # from the top of the page, or below zero from its foot
    alone: bool  # whether nothing stands beside it, or close to it


class PageNumbers:
    """Learns how the pages are counted from the lines in the margins of every version."""

    def __init__(self, lines: Iterable[MarginLine]):
        pages: dict[tuple[tuple[str, int], int], set[int]] = defaultdict(set)
        for line, distance, _ in lines:
            for candidate in _candidates(line):
                for place in round(distance / _SAME_PLACE), round(distance / _SAME_PLACE) + 1:
                    pages[candidate.series, place].add(line.page)
        self._placed = {key for key, found in pages.items() if len(found) > 1}
        self._series = {series for series, _ in self._placed}

    def removed(self, margin_line: MarginLine, page_count: int) -> str:
        """The line's text without the page's number."""
        line, distance, alone = margin_line
        place = round(distance / _SAME_PLACE)
        for candidate in _candidates(line):
            series, rest = candidate.series, candidate.rest
            is_own = candidate.offset == 0 and candidate.total in (None, page_count)
            if (
                any((series, own) in self._placed for own in (place, place + 1))
                or (series in self._series and (alone or rest))
                or (candidate.named and (is_own or not rest))
                or (alone and not rest and (is_own or line.text in _ROMAN))
            ):
                return rest
        return line.text


def lead_of(line: Line) -> int:
    """How far a number that stands alone, without the word "page", is ahead of its page."""
    return max((own.offset for own in _candidates(line) if not (own.named or own.rest)), default=0)


def _candidates(line: Line) -> Iterator[_Candidate]:
    for match in _PHRASE.finditer(line.text):
        written = match["number"].lower()
        number = int(written) if written.isdecimal() else _ROMAN.get(written)
        if number is None:
            continue
        before, after = line.text[: match.start()], line.text[match.end() :]
        rest = f"{before.rstrip(_SEPARATORS)} {after.lstrip(_SEPARATORS)}".strip()
        rest = rest if rest.strip(_BRACKETS) else ""
        offset = number - line.page - 1
        total = int(match["total"]) if match["total"] else None
        is_cut_off = len(before + after) > len(rest) + 1 or total is not None
        # "Terms | Page 1" names its page, and "The fee is on page 1" refers to one.
        named = bool(match["word"]) and (is_cut_off or not rest or match["word"][0].isupper())
        # "Invoice 1001" and "Schedule 1" may count with the pages too, and are text.
        is_outermost = not (before.strip(_BRACKETS) and after.strip(_BRACKETS))
        is_set_off = is_outermost and (is_cut_off or " " in rest)
        if match["word"] or not rest or (is_set_off and offset <= 0):
            yield _Candidate(rest, offset, total, named)
