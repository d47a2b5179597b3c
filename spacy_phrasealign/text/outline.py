"""What each block stands under: a heading, a lead-in, a label, an item or a table's header."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from .blocks import Block
from .notation import MERGED_LEFT, MERGED_UP
from .numbers import read_numbers

ROOT = -1

_KEY = re.compile(r"[^:.!?\n]{1,40}:(\s|$)")
_TITLE = re.compile(r"(?=.*[^\W\d_])(\S+[ \t]+){0,7}\S*[^\s.,;!?]")
_INI_SECTION = re.compile(r"\[\[?[\w.:\" -]+\]\]?")
_HEADING_MARK = re.compile(r"#{1,6}\s+")


class Outline:
    """Blocks are named by their numbers. `parents` has `ROOT` for one that stands under none."""

    def __init__(self, blocks: Sequence[Block], text: str):
        self.blocks, self.text = blocks, text
        self.numbers = read_numbers([block.number for block in blocks])
        self.parents: list[int] = []
        open_ones: list[int] = []
        for n, block in enumerate(blocks):
            is_markup = block.kind in ("rule", "fence")
            if (sibling := self._sibling(n, open_ones)) is not None:
                del open_ones[open_ones.index(sibling) :]
            while open_ones and not (is_markup or self._governs(open_ones[-1], n)):
                open_ones.pop()
            self.parents.append(open_ones[-1] if open_ones else ROOT)
            open_ones += [] if is_markup else [n]

    def written(self, n: int) -> str:
        """Without the marks of a heading."""
        block = self.blocks[n]
        mark = block.kind == "heading" and _HEADING_MARK.match(self.text, block.start)
        return self.text[mark.end() if mark else block.start : block.end]

    def ancestors(self, n: int) -> Iterator[int]:
        """From the block itself outwards."""
        while n != ROOT:
            yield n
            n = self.parents[n]

    def style(self, n: int) -> str:
        number = self.numbers[n]
        return number.style if number else ""

    def is_label(self, n: int) -> bool:
        """A few words that are no sentence, such as "Deposit:" or a title in bold."""
        written = self.written(n) if self.blocks[n].kind == "paragraph" else ""
        return bool(_TITLE.fullmatch(written)) and ": " not in written

    def has_key(self, n: int) -> bool:
        """Whether it opens with a label of its own, as "Deposit: $500" does."""
        return bool(_KEY.match(self.text, self.blocks[n].start, self.blocks[n].end))

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """Of each block that has any."""
        found: dict[int, list[int]] = {}
        for n, parent in enumerate(self.parents):
            found.setdefault(parent, []).append(n)
        return found

    @cached_property
    def addresses(self) -> dict[int, tuple[str, ...]]:
        """How a reference would name each numbered block: ("2", "1", "a") for 2.1(a)."""
        found: dict[int, tuple[str, ...]] = {}
        for n, number in enumerate(self.numbers):
            if number is not None:
                outer = next((a for a in self.ancestors(self.parents[n]) if a in found), None)
                is_whole = len(number.parts) > 1 or number.label or outer is None
                found[n] = number.parts if is_whole else found[outer] + number.parts  # type: ignore[index]
        return found

    def _sibling(self, n: int, open_ones: Sequence[int]) -> int | None:
        """The open item whose list this one goes on with."""
        block, number = self.blocks[n], self.numbers[n]
        if block.kind != "item":
            return None
        alike = [
            m for m in open_ones if self.blocks[m].kind == "item" and self.style(m) == self.style(n)
        ]
        outdented = (m for m in alike if self.blocks[m].level >= block.level)
        # Numbers that are set flush right have no one indent.
        before = (
            m for m in alike if number and (other := self.numbers[m]) and number.follows(other)
        )
        return next(outdented, next(before, None))

    def _governs(self, outer: int, inner: int) -> bool:
        first, second = self.blocks[outer], self.blocks[inner]
        if "note" in (first.kind, second.kind):
            return False
        if "heading" in (first.kind, second.kind):
            return first.kind == "heading" and (
                second.kind != "heading" or first.level < second.level
            )
        if first.kind == "code":
            opens = [bool(_INI_SECTION.fullmatch(self.written(n))) for n in (outer, inner)]
            is_under = first.level < second.level or (opens == [True, False] and not first.level)
            return second.kind == "code" and is_under
        if first.kind == "row":
            return bool(second.row) and self._heads_row(first, second)
        if second.kind in ("row", "code"):
            return True
        if first.kind == "item":
            if second.kind == "item":
                return first.level <= second.level
            number = self.numbers[outer]
            is_clause = number is not None and number.is_of_clause
            return first.level < second.level or (is_clause and not second.level)
        return first.level < second.level or self._labels(outer, inner)

    def _labels(self, outer: int, inner: int) -> bool:
        """Of two paragraphs. A label holds until the next, and a lead-in for one paragraph."""
        if self.blocks[outer].level or self.has_key(inner):
            return False
        if self.written(outer).endswith(":") and inner == outer + 1:
            return True
        return self.is_label(outer) and not self.is_label(inner)

    def _heads_row(self, first: Block, second: Block) -> bool:
        """The header, a row that is only a title, and one whose cell holds for those below."""
        above, below = ([self.text[a:b] for a, b in row.cells] for row in (first, second))
        is_title = [len({*cells} - {"", MERGED_LEFT}) == 1 < len(cells) for cells in (above, below)]
        is_ditto = above[:1] != below[:1] == [""]
        reaches_down = is_ditto or (MERGED_UP in below and MERGED_UP not in above)
        return not first.row or reaches_down or (is_title[0] and not is_title[1])
