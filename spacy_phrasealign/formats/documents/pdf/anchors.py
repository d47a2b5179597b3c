"""Whether comments and links point at the same words in two versions, whatever the layout."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from pdfminer.utils import apply_matrix_pt

from ..details import Target, first_words
from ..elements import Element, note
from .model import Box, Destination, Line, Page

_COMMENT, _LINK = "Comment:", "Link:"
# In letters. Chromium's destinations are too high by the page's margin, and so by some lines.
_NAMED_SLACK = 200
_MIN_LIKENESS = 0.6


class _Anchor(NamedTuple):
    """`line` is what it points at, and `start` counts the letters before that."""

    label: str
    words: str
    line: str
    start: int
    name: str = ""

    @property
    def key(self) -> tuple[str, str]:
        """Numbers of sections, notes and pages change while a link stays the same."""
        is_link = self.label == _LINK
        return self.label, re.sub(r"\d", "", letters(self.words)) if is_link else self.words

    @property
    def names_its_line(self) -> bool:
        numbers = re.findall(r"\d+", unicodedata.normalize("NFKC", self.words))
        words = self.key[1] or "".join(numbers)
        return words in letters(self.line) or any(map(self.line.startswith, numbers))


def letters(text: str) -> str:
    """What stays of a text wherever its lines end."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


class Anchors:
    """Those of one version. `bodies` are its pages without their running lines."""

    def __init__(self, pages: Sequence[Page], bodies: Sequence[list[Line]]):
        self._starts: dict[Line, int] = {}
        self._letters = ""
        for line in (line for body in bodies for line in body):
            self._starts[line] = len(self._letters)
            self._letters += letters(line.plain)
        self._layout = [(line.page, round(line.box.top), at) for line, at in self._starts.items()]
        self._all = [
            self._anchor(_COMMENT, text, _nearest(body, box))
            for page, body in zip(pages, bodies, strict=True)
            for box, text in page.comments
        ]
        numbers = {page.identifier: number for number, page in enumerate(pages)}
        links = (own for page in pages for own in page.inner_links)
        for target, parts in groupby(links, lambda link: link[1]):  # a part for each line
            number = numbers.get(target.page)
            found = None if number is None else _line_at(target, pages[number], bodies[number:])
            words = " ".join(words for words, _ in parts)
            self._all.append(self._anchor(_LINK, words, found)._replace(name=target.name))
        self._by_key: dict[tuple[str, str], list[_Anchor]] = defaultdict(list)
        for anchor in self._all:
            self._by_key[anchor.key].append(anchor)

    def notes(self, others: Sequence["Anchors"]) -> Iterator[Element]:
        """Every comment. What it or a link points at is quoted only where versions differ."""
        moved = {anchor for other in others for anchor in self._moved(other)}
        for anchor in self._all:
            line = Target(anchor.line, self._occurrence(anchor)).quoted if anchor in moved else ""
            if anchor.label == _COMMENT:
                yield note(_COMMENT, anchor.words + f" (beside {line})" * (anchor in moved))
            elif anchor in moved:
                yield note(_LINK, f"“{first_words(anchor.words)}” leads to {line}")

    def _anchor(self, label: str, words: str, line: Line | None) -> _Anchor:
        if line is None:
            return _Anchor(label, words, "", 0)
        return _Anchor(label, words, line.plain, self._starts[line])

    def _moved(self, other: "Anchors") -> Iterator[_Anchor]:
        for key, own in self._by_key.items():
            peers = other._by_key.get(key, [])
            # The marks of footnotes, which have no words, come in the order of the layout.
            are_paired = len(own) == len(peers) and key[1]
            for n, anchor in enumerate(own):
                if are_paired:
                    is_told = self._is_same(anchor, other, peers[n])
                else:
                    is_told = anchor.names_its_line if anchor.label == _LINK else not peers
                    is_told = is_told or any(self._is_same(anchor, other, peer) for peer in peers)
                if not is_told:
                    yield anchor

    def _is_same(self, anchor: _Anchor, other: "Anchors", peer: _Anchor) -> bool:
        may_drift = anchor.name and anchor.name == peer.name and self._layout != other._layout
        slack = _NAMED_SLACK if may_drift else 0
        gaps = self._gap(anchor, other, peer), other._gap(peer, self, anchor)
        if known := [gap for gap in gaps if gap is not None]:
            return min(known) < slack
        # Neither line is in the other version, so it may be one that was edited.
        return SequenceMatcher(None, anchor.line, peer.line).ratio() > _MIN_LIKENESS

    def _gap(self, anchor: _Anchor, other: "Anchors", peer: _Anchor) -> int | None:
        """How far the same words lie from the peer's line there. Negative if they overlap."""
        if not (wanted := letters(anchor.line)):
            return None
        here, there = self._found(wanted), other._found(wanted)
        if len(here) == len(there):
            there = [there[here.index(anchor.start)]]
        peer_end = peer.start + len(letters(peer.line))
        gaps = (max(start, peer.start) - min(start + len(wanted), peer_end) for start in there)
        return min(gaps, default=None)

    def _found(self, wanted: str) -> list[int]:
        starts = [-1]
        while (start := self._letters.find(wanted, starts[-1] + 1)) >= 0:
            starts.append(start)
        return starts[1:]

    def _occurrence(self, anchor: _Anchor) -> int:
        return self._letters.count(letters(anchor.line), 0, anchor.start) if anchor.line else 0


def _nearest(lines: Sequence[Line], box: Box) -> Line | None:
    def distance(line: Line) -> float:
        return abs(line.box.top - box.top) + max(0, line.box.gap_across(box)) / 10

    return min(lines, key=distance, default=None)


def _line_at(target: Destination, page: Page, bodies: Sequence[list[Line]]) -> Line | None:
    """The first line below the point. `bodies` are those from its page on."""
    x, y = apply_matrix_pt(page.matrix, (target.left or 0, target.top or 0))
    y = 0 if target.top is None else y
    below = [line for line in bodies[0] if line.box.centre[1] > y]
    later = (line for body in bodies[1:] for line in body)
    return _nearest(below, Box(x, y, x, y)) or next(later, None)
