"""The parts of a document that get an entry each, and what the document calls them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse, pairwise

from ...alignment import Alignment
from ...lang.lexicon import WORDS
from ...text.analysed import AnalysedText
from ...text.notation import MERGED_LEFT, MERGED_UP
from ...text.outline import ROOT
from ...text.ranges import apart, single

Clause = tuple[int, int]  # a side, and the first block there. The new side, if it has the clause

_MAX_TITLE_WORDS, _MAX_TERSE_WORDS = 10, 3
_BARE_COUNTERS = frozenset(WORDS["tables"]["counters"].split())
_OPENING_WEIGHT = 1000  # a clause is known by its title


class Names:
    """Of one text's blocks."""

    def __init__(self, text: AnalysedText):
        self.text, self.outline = text, text.outline

    def place(self, block: int) -> str:
        """Such as "5.3 Suspension", "Definitions › 13.4" and "Fees › Pro". It may be empty."""
        own, outer = self._own(block), next(filter(self._title, self._above(block)), None)
        if outer is None or (self._title(block) and self.outline.blocks[block].kind != "row"):
            return own
        if outer == 0 and self.number(block) and not self.number(outer):  # the document's title
            return own
        return " › ".join(filter(None, (self._own(outer), own)))

    def section(self, block: int) -> str:
        """The nearest title above it."""
        return next((self._own(n) for n in self._above(block) if self._title(n)), "")

    def number(self, block: int) -> str:
        """As a reference would have it: "5.3(a)" for an item (a) in item 3 of section 5."""
        written, number = (
            self.outline.blocks[block].number.rstrip(".:"),
            self.outline.numbers[block],
        )
        if number is None or number.parts == self.outline.addresses[block]:
            return written
        outer = next(n for n in self._above(block) if self.outline.numbers[n])
        own = number.parts[0]
        return self.number(outer) + (f".{own}" if own.isdecimal() else f"({own})")

    def cells(self, block: int) -> list[str]:
        return [
            self.outline.text[a:b].replace("\\|", "|") for a, b in self.outline.blocks[block].cells
        ]

    def headers(self, row: int) -> list[str]:
        """Of each column. The header itself has none."""
        *_, header = (n for n in self.outline.ancestors(row) if self.outline.blocks[n].cells)
        names: list[str] = []
        for name in self.cells(header) if header != row else ():
            names.append(names[-1] if name == MERGED_LEFT and names else name)
        return names + [""] * len(self.outline.blocks[row].cells)

    def _above(self, block: int) -> Iterator[int]:
        outer = self.outline.ancestors(self.outline.parents[block])
        return (n for n in outer if self.outline.blocks[n].kind != "row")

    def _own(self, block: int) -> str:
        number = self.number(block)
        stop = "." * (number.isalnum() and self.outline.blocks[block].number.endswith("."))
        return " ".join(f"{number}{stop} {self._title(block)}".split())

    def _title(self, block: int) -> str:
        own, outline = self.outline.blocks[block], self.outline
        if own.kind == "row":
            return self._row_title(block)
        written = outline.written(block).removeprefix(own.number).strip(" :")
        has_children = outline.parents[block + 1 : block + 2] == [block]
        if own.kind == "heading" or (has_children and outline.is_label(block)):
            return written
        if own.kind != "item" or not own.number:
            return ""
        opening = self._first_sentence(block).removeprefix(own.number).strip()
        goes_on = has_children or len(opening) < len(written)
        return opening.strip(".:") if goes_on and self._is_title(opening) else ""

    def _row_title(self, row: int) -> str:
        """Its first cell: "Flat 2" for a bare number, and "Tea, Large" if there is more tea."""
        cells, parent = self.cells(row), self.outline.parents[row]
        named = [cell for cell in cells if cell not in ("", MERGED_LEFT, MERGED_UP)][:2]
        if not named:
            return ""
        header, name = self.headers(row)[0], named[0]
        if name.isdecimal():
            is_named = (
                cells[0] == name and header.isalpha() and header.lower() not in _BARE_COUNTERS
            )
            name = f"{header} {name}" if is_named else next(filterfalse(str.isdecimal, named), name)
        elif cells[0] == name and self._first_cells[parent, name] > 1:
            name = ", ".join(
                own for own in named if own == name or not any(map(str.isdecimal, own))
            )
        is_under = (
            parent != ROOT and cells[0] in ("", MERGED_UP) and self.outline.blocks[parent].row
        )
        return f"{self.cells(parent)[0]} › {name}" if is_under else name

    @cached_property
    def _first_cells(self) -> Counter[tuple[int, str]]:
        rows = (n for n, own in enumerate(self.outline.blocks) if own.cells)
        return Counter((self.outline.parents[n], self.cells(n)[0]) for n in rows)

    def _is_title(self, opening: str) -> bool:
        """Its words have capitals, or are too few for a sentence."""
        words, lexicon = opening.split(), self.text.words.lexicon
        content = [word for word in words if lexicon.is_content(word.lower().strip(".:"))]
        is_terse = len(words) <= _MAX_TERSE_WORDS and len(content) == len(words)
        has_capitals = not any(word[0].islower() for word in content) and opening[-1:] != ":"
        return bool(content) and len(words) <= _MAX_TITLE_WORDS and (is_terse or has_capitals)

    def _first_sentence(self, block: int) -> str:
        own, text = self.outline.blocks[block], self.text
        number = bisect_left(text.sentences, text.tokens_at((own.start, own.end))[:1])
        return text.span(text.sentences[number]).text if number < len(text.sentences) else ""


class Clauses:
    """A numbered clause with its lettered items; a table's row; any other block by itself.

    What only one version has is one clause for as far as it goes, such as a section and its parts.
    """

    def __init__(self, alignment: Alignment):
        texts = alignment.texts
        self.names = list(map(Names, texts))
        self.blocks = [[text.block_of(own[0]) for own in text.sentences] for text in texts]
        self._starts = [
            self._clause_starts(
                side, {self.blocks[side][n] for g in alignment.groups for n in g[side]}
            )
            for side in (0, 1)
        ]
        votes: Counter[tuple[int, int]] = Counter()
        for old, new in alignment.groups:
            for blocks in ((self.blocks[0][i], self.blocks[1][new[0]]) for i in old):
                starts = self._starts[0][blocks[0]], self._starts[1][blocks[1]]
                votes[starts] += _OPENING_WEIGHT if starts == blocks else 1
        likeliest = [link for link, _ in votes.most_common()]
        self.former = {new: old for old, new in apart(likeliest, lambda link: single(*link))}
        self._later = dict(reversed(likeliest))

    def of(self, side: int, sentence: int) -> Clause:
        start = self._starts[side][self.blocks[side][sentence]]
        return (1, self._later[start]) if not side and start in self._later else (side, start)

    def place(self, clause: Clause) -> str:
        side, block = clause
        place, number = self.names[side].place(block), self.names[side].number(block)
        if not side:
            return f"{place} (in the old text)" if number else place
        former = self.names[0].number(self.former[block]) if block in self.former else ""
        return f"{place} (was {former})" if former not in ("", number) else place

    def _clause_starts(self, side: int, paired: set[int]) -> list[int]:
        outline = self.names[side].outline
        kept = {outer for block in paired for outer in outline.ancestors(block)}
        numbered = {n for n, own in enumerate(outline.numbers) if own and own.is_of_clause}
        starts: list[int] = []
        for block, own in enumerate(outline.blocks):
            outwards = list(outline.ancestors(block))
            lone = [n for n in outwards if n not in kept]
            start = lone[-1] if lone else block
            if outline.blocks[start].kind not in ("row", "heading"):
                start = next((n for n in outline.ancestors(start) if n in numbered), start)
            starts.append(starts[-1] if own.kind in ("rule", "fence") and starts else start)
        for before, block in pairwise(range(len(starts))):
            is_loose = all(
                start not in kept
                and start not in numbered
                and outline.blocks[start].kind != "heading"
                for start in (starts[before], starts[block])
            )
            if is_loose and outline.blocks[starts[block]].kind not in ("row", "note"):
                starts[block] = starts[before]
        return starts
